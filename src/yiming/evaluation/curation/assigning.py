"""Sharing work out: sources among translators, and translations blindly among raters."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

from yiming.errors import InputError
from yiming.evaluation.curation.sheets import Assignment, SheetKey
from yiming.evaluation.files import located
from yiming.evaluation.mos.ratings import DOCUMENT_NAMES
from yiming.evaluation.rows import USUAL_NAMES
from yiming.evaluation.suites.suite import SuiteItem
from yiming.evaluation.text.segments import aligned, clean_segment


def assign_translators(items: Sequence[SuiteItem], names: Sequence[str]) -> SheetKey:
    """Each document whole, in order, to whoever has the least text so far."""
    people = _people(names, 1, "--translators")
    jobs = _coded([Assignment(item=item) for item in items], random.Random(0))
    documents: dict[tuple[str, str], list[str]] = {}
    for code, job in jobs.items():
        document = job.item.meta_text(DOCUMENT_NAMES) or code
        documents.setdefault((job.item.pair, document), []).append(code)
    loads = Counter[str]()
    for codes in documents.values():
        name = min(people, key=loads.__getitem__)
        people[name] += codes
        loads[name] += sum(len(jobs[code].item.src) for code in codes)
    return SheetKey(work="translating", jobs=jobs, people={n: c for n, c in people.items() if c})


def assign_raters(
    items: Sequence[SuiteItem],
    names: Sequence[str],
    *,
    outputs: Mapping[str, Sequence[str]] | None = None,
    per_item: int = 2,
    seed: int = 0,
) -> SheetKey:
    """Each distinct translation to `per_item` raters, none its translator, each in their own order.

    The translations are `outputs` (by system, one for each item), or else the items' `hyp`, or
    else their references.
    """
    if per_item < 2:
        raise InputError("agreement needs two ratings of each translation; raise --per-item")
    people = _people(names, per_item, "--raters")
    chance = random.Random(seed)
    jobs = _coded(_rating_jobs(items, outputs or {}), chance)
    for code, job in jobs.items():
        eligible = [name for name in people if name not in job.systems]
        if len(eligible) < per_item:
            raise InputError(f"{job.systems[0]} cannot rate their own work; add one more rater")
        eligible.sort(key=lambda name: (len(people[name]), chance.random()))
        for name in eligible[:per_item]:
            people[name].append(code)
    people = {name: chance.sample(codes, len(codes)) for name, codes in people.items() if codes}
    return SheetKey(work="rating", jobs=jobs, people=people)


def _rating_jobs(
    items: Sequence[SuiteItem], outputs: Mapping[str, Sequence[str]]
) -> list[Assignment]:
    lines = aligned({"the list of sources": [item.src for item in items], **outputs})
    has_outputs = any(item.meta_text(USUAL_NAMES["hyp"]) for item in items)
    jobs: dict[tuple[str, str, str], Assignment] = {}
    for row, item in enumerate(items):
        if outputs:
            translations = [(system, lines[system][row]) for system in outputs]
        elif has_outputs:
            with located(f"row {row + 1}"):
                hyp = clean_segment(item.meta_text(USUAL_NAMES["hyp"]))
            translations = [(item.meta_text(["system"]), hyp)]
        else:
            translations = [(item.meta_text(["translator"]), ref) for ref in item.ref]
            item = item.model_copy(update={"ref": []})
        for system, hyp in translations:
            job = jobs.setdefault((item.pair, item.src, hyp), Assignment(item=item, hyp=hyp))
            if system not in job.systems:
                job.systems.append(system)
    if not jobs:
        raise InputError("there is nothing to rate; give rows with hyp or ref, or files with --hyp")
    return list(jobs.values())


def _people(names: Sequence[str], least: int, option: str) -> dict[str, list[str]]:
    if len({name.casefold() for name in names}) < max(least, len(names)):
        raise InputError(f"give at least {least} different names in {option}, separated by commas")
    return {name: [] for name in names}


def _coded(jobs: Sequence[Assignment], chance: random.Random) -> dict[str, Assignment]:
    """Codes that tell nothing of order or system, and that another folder's sheet will not have."""
    chance = random.Random(f"{chance.random()} {[(job.item.src, job.hyp) for job in jobs]}")
    numbers = chance.sample(range(10**7, 10**8), len(jobs))
    return {f"S{number}": job for number, job in zip(numbers, jobs, strict=True)}
