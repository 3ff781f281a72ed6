"""How many right and wrong answers the checks on a language model let through.

python benchmarks/answer_checks.py --data DATA

A stand-in engine gives recorded or model-labelled names as its answers, and then other rows' names.
"""

import argparse
import random
import re
from pathlib import Path

from yiming import Place, Translator
from yiming.engines.base import Candidate
from yiming.engines.compact import CompactEngine
from yiming.engines.llm.answers import name_in
from yiming.engines.rules import RulesEngine
from yiming.formats import read_table
from yiming.names.parsing import parse_name
from yiming.translator.checks import is_transcription
from yiming.translator.likeness import sounds_like


class Says:
    """Answers every whole name with `reply`, and single words as the compact engine does."""

    def __init__(self) -> None:
        self.reply, self._compact = "", CompactEngine()

    def answer(self, queries):
        if not queries[0].category:
            found = zip(queries, self._compact.answer(queries), strict=True)
            return [_passing(query, candidates) for query, candidates in found]
        names = (name_in(self.reply, query) for query in queries)
        return [[Candidate(name, 0.5)] if name else [] for name in names]


def _passing(query, candidates):
    """A word's first candidate that passes its checks, so that only whole names are flagged."""
    texts = [each.text for each in (*candidates, *RulesEngine().answer([query])[0])]
    usable = (t for t in texts if is_transcription(t, query.name) and sounds_like(t, query.name))
    return [Candidate(text, 0.5) for text in usable][:1]


def accepted(places: list[Place], replies: list[str], show: bool = False) -> float:
    engine = Says()
    translator, count = Translator(engine, whole_names=True, use_gazetteer=False), 0
    for place, engine.reply in zip(places, replies, strict=True):
        (result,) = translator.translate_places([place])
        is_used = "answer-rejected" not in result.flags
        count += is_used
        if show:
            print(is_used, place.name, engine.reply, result.name_zh, sep="\t")
    return count / len(places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", action="store_true", help="print each whole answer")
    options = parser.parse_args()
    folder = options.data / "places"
    rows = read_table(folder / "test.tsv").records()
    towns = [r for r in rows if r["slice"] == "unseen" and re.fullmatch("[A-Za-z]+", r["name"])]
    random.Random(0).shuffle(towns)
    answers = [row["references"].split("|")[0] for row in towns]
    for label, texts in [("recorded", answers), ("another town's", answers[1:] + answers[:1])]:
        passed = [
            sounds_like(t, r["name"], r["country"]) for t, r in zip(texts, towns, strict=True)
        ]
        print(f"{len(towns)} towns, {label}: {sum(passed) / len(towns):.1%} accepted")
    graded = read_table(folder / "graded-names.tsv").records()
    facilities = read_table(folder / "facilities.tsv").records()
    recorded = [r | {"references": r["name_zh"]} for r in facilities if _is_english_dev(r)]
    for label, rows in [("graded-names.tsv", graded), ("facilities.tsv, dev", recorded)]:
        tagged = [r for r in rows if r["references"] and parse_name(*_place(r)[:3]).tagged]
        random.Random(0).shuffle(tagged)
        places, answers = list(map(_place, tagged)), [r["references"].split("|")[0] for r in tagged]
        right = accepted(places, answers, options.show)
        wrong = accepted(places, answers[1:] + answers[:1])
        print(f"{label}: of {len(places)}, {right:.1%} accepted; of another row's, {wrong:.1%}")


def _is_english_dev(row: dict[str, str]) -> bool:
    return row["split"] == "dev" and str(row["local"]) == "0"


def _place(row: dict[str, str]) -> Place:
    return Place(row["name"], row["category"] or "", row["country"] or "")


if __name__ == "__main__":
    main()
