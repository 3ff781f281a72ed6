"""An engine that is opened where it is first used, which may be on another machine."""

import os
import threading
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from yiming.engines.base import Engine
from yiming.engines.choice import Choice, choose_engine, kind_of_engine
from yiming.names.gazetteer import Gazetteer
from yiming.names.records import Place
from yiming.parallel import Needs, stamp
from yiming.translator.drafting import Drafter

_NEEDS = {"rules": Needs.CORE, "compact": Needs.CORE, "served": Needs.MACHINE, "local": Needs.GPU}


class LazyEngine:
    def __init__(self, engine: str | Engine, base_url: str | None, whole_names: bool | None):
        self.needs = Needs.MACHINE
        identity = uuid.uuid4().hex  # Nothing says that another object would answer alike.
        if isinstance(engine, str):
            kind = kind_of_engine(engine, base_url)
            self.needs, identity = _NEEDS[kind], engine
            folder = engine.removeprefix("hf:")
            if kind == "served":
                base_url = base_url or os.environ.get("OPENAI_BASE_URL")
            elif engine != kind and Path(folder).is_dir():
                # A worker starts in another folder.
                engine = engine.removesuffix(folder) + str(Path(folder).resolve())
                identity = stamp([folder])
        self.signature = repr((identity, base_url, whole_names))
        self._arguments = engine, base_url, whole_names
        self._drafter: Drafter | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyEngine, self._arguments

    def opened(
        self, gazetteer: Gazetteer, examples: Callable[[], Iterable[tuple[Place, str]]]
    ) -> Drafter:
        with self._lock:
            if self._drafter is None:
                engine, base_url, whole_names = self._arguments
                if isinstance(engine, str):
                    choice = choose_engine(engine, base_url, examples)
                else:
                    choice = Choice(engine)
                whole = choice.whole_names if whole_names is None else whole_names
                self._drafter = Drafter(choice.engine, gazetteer, whole)
            return self._drafter
