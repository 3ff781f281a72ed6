"""From a suite to the texts that every system is asked to translate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.files import only_utf8
from yiming.evaluation.robustness import PERTURBATIONS, perturb
from yiming.evaluation.suites.suite import STARTER, SetSpec, Suite, SuiteItem, read_suite
from yiming.evaluation.systems.outputs import write_requests
from yiming.evaluation.systems.request import Request
from yiming.evaluation.text.terminology import TermBase, Terms
from yiming.formats import check_output
from yiming.languages import is_same_variety, tag_pair


@dataclass(frozen=True)
class Case:
    """An item, or a noisy form of it, with the request that it becomes."""

    spec: SetSpec
    item: SuiteItem
    request: Request
    terms: Terms
    noise: str = ""

    @property
    def item_id(self) -> str:
        return f"{self.spec.name}/{self.item.id}"

    @property
    def groups(self) -> dict[str, str]:
        """Where the case counts in each breakdown."""
        codes = f"{self.item.src_code}-{self.item.tgt_code}"
        return {
            "pair": codes,
            "locale": "" if self.item.pair == codes else self.item.pair,
            "scenario": self.item.scenario and f"{self.spec.name}/{self.item.scenario}",
            "set": self.spec.name,
            "noise": self.noise,
        }


def plan(
    suite: Suite,
    only: Sequence[str] = (),
    pairs: Sequence[str] = (),
    glossary: TermBase | None = None,
) -> list[Case]:
    """The cases of the sets whose name or task is in `only`, and of `pairs`; by default, all."""
    only, pairs = ([given] if isinstance(given, str) else given for given in (only, pairs))
    known = {name for spec in suite.manifest.sets for name in (spec.name, spec.task)}
    if unknown := sorted(set(only) - known):
        raise InputError(f"the suite has no set {unknown[0]!r}; use {', '.join(sorted(known))}")
    wanted = [tag_pair(pair) for pair in pairs]
    cases: list[Case] = []
    for spec in suite.manifest.sets:
        if only and spec.name not in only and spec.task not in only:
            continue
        term_bases = [glossary] if glossary else []
        with only_utf8():
            term_bases += [TermBase.read(suite.folder / spec.glossary)] if spec.glossary else []
        for item in suite.items[spec.name]:
            if not wanted or any(_is_in(item, pair) for pair in wanted):
                cases += _cases(spec, item, term_bases, suite.manifest.seed)
    for pair in wanted:
        if not any(_is_in(case.item, pair) for case in cases):
            raise InputError(f"no chosen set has an item in {'-'.join(pair)}; change --pair")
    return cases


def write_sources(
    output: str | Path,
    suite: Suite | str | Path = STARTER,
    *,
    only: Sequence[str] = (),
    pairs: Sequence[str] = (),
) -> None:
    """Write what a run asks each system, as a table or else with a source on each line.

    >>> write_sources("sources.jsonl", only=["ecommerce"], pairs=["en-de"])
    """
    suite = suite if isinstance(suite, Suite) else read_suite(suite)
    check_output(output, suite.files)
    write_requests([case.request for case in plan(suite, only, pairs)], Path(output))


def _is_in(item: SuiteItem, pair: tuple[str, str]) -> bool:
    return all(map(is_same_variety, (item.src_lang, item.tgt_lang), pair))


def _cases(spec: SetSpec, item: SuiteItem, term_bases: list[TermBase], seed: int) -> Iterator[Case]:
    terms: dict[str, list[str]] = {}
    for term_base in term_bases:
        terms |= term_base.terms_in(item.src, item.src_code, item.tgt_code)
    request = Request(
        f"{spec.name}/{item.id}",
        item.src,
        item.src_code,
        item.tgt_code,
        item.formality,
        (item.category or "place") if spec.task == "names" else "",
        item.country,
        "" if item.src_lang == item.src_code else item.src_lang,
        "" if item.tgt_lang == item.tgt_code else item.tgt_lang,
    )
    yield Case(spec, item, request, terms | item.terms)
    if spec.task == "robustness":
        # The item's own terms alone, so that --glossary never changes the sources.
        noisy = item.noisy or {
            kind: perturb(item.src, item.src_lang, kind, seed, item.terms) for kind in PERTURBATIONS
        }
        for kind, source in noisy.items():
            if source != item.src:
                changed = request._replace(id=f"{request.id}/{kind}", src=source)
                yield Case(spec, item, changed, {}, kind)
