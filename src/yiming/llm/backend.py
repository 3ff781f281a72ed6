"""What every back end shares: each distinct prompt is asked once, and replies are kept."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing

from yiming.errors import YimingError
from yiming.llm.cache import AnswerCache
from yiming.llm.reply import Reply
from yiming.progress import log, track


class Backend(ABC):
    """A system that answers prompts. A subclass supplies `replies`."""

    def __init__(self, name: str, identity: str, cache: AnswerCache | None = None) -> None:
        """`name` is shown to the user; `identity` changes whenever the answers may."""
        self.name = name
        self.identity = identity
        self.cache = cache

    @abstractmethod
    def replies(self, prompts: list[str], max_tokens: int) -> Generator[tuple[str, Reply]]:
        """Yield every prompt with its reply, in any order, as soon as it is known."""

    def can_write(self, text: str) -> bool:
        """False if the system is known to have no way of writing `text`."""
        return True

    def is_final(self, reply: Reply) -> bool:
        """Whether asking again would be of no use, so that `reply` belongs in the cache."""
        return True

    def complete(
        self, prompts: Sequence[str], *, max_tokens: int = 512, strict: bool = False
    ) -> list[Reply]:
        """One reply for each prompt, in order.

        A failed request is a reply with an `error`, and is not cached. With `strict`, the first
        failure raises instead.
        """
        system = f"{self.identity}\n{max_tokens}"
        distinct = list(dict.fromkeys(prompts))
        stored = self.cache.get(system, distinct) if self.cache else {}
        known = {prompt: reply for prompt, reply in stored.items() if self.is_final(reply)}
        if self.cache and known:
            log.info("%s: %s answers from %s", self.name, f"{len(known):,}", self.cache.path)
        if wanted := [prompt for prompt in distinct if prompt not in known]:
            with closing(self.replies(wanted, max_tokens)) as replies:
                for prompt, reply in track(replies, self.name, len(wanted)):
                    if reply.error and strict:
                        raise YimingError(f"{self.name}: {reply.error}")
                    if self.cache and self.is_final(reply):
                        self.cache.put(system, {prompt: reply})
                    known[prompt] = reply
        return [known[prompt] for prompt in prompts]
