"""Critical findings on a project's own PO files, and on the same with placeholders broken.

pip download --no-deps Django && unzip django-*.whl '*.po'
python benchmarks/catalogues.py django [--no-embeddings] [--findings findings.tsv]
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from yiming import read_localisation
from yiming.evaluation.hallucination import check
from yiming.evaluation.localisation import read_messages
from yiming.evaluation.rows import Row, rows_of
from yiming.formats import Table, write_table

LANGUAGES = (
    "ar bg ca cs da de el es fa fi fr he hi hu id it ja ko nb nl pl pt_BR ro ru sv th tr uk vi "
    "zh_Hans"
)
# Written apart from the product's own patterns, so that their gaps show.
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdr]|\{\w*\}")


def catalogue_rows(folder: Path, language: str) -> Iterator[Row]:
    for path in sorted(folder.glob(f"**/{language}*/LC_MESSAGES/*.po")):
        is_language = re.fullmatch(f"{language}(_(?:IL|ID))?", path.parents[1].name)
        if is_language and any(entry.text for entry in read_messages(path)):
            yield from rows_of(read_localisation(path))


def broken(row: Row, chance: random.Random) -> tuple[str, Row] | None:
    """The row with one placeholder broken in one of the ways that translators and systems do."""
    matches = [match for match in PLACEHOLDER.finditer(row.hyp) if match[0] in row.src]
    if not matches:
        return None
    match = chance.choice(matches)
    text = match[0]
    ways = {"spaced": f"{text[:-1]} {text[-1]}", "unopened": text[1:], "unclosed": f"{text[:-1]} "}
    if len(text) > 2:
        ways["renamed"] = re.sub(r"\w{2,}", "Anzahl", text, count=1).replace("{0}", "{7}")
    if not row.plural and row.hyp.count(text) == 1:  # A singular may leave out its count.
        ways["dropped"] = ""
    way = chance.choice([way for way in ways if ways[way] != text])
    return way, replace(row, hyp=row.hyp[: match.start()] + ways[way] + row.hyp[match.end() :])


def main(folder: Path, languages: list[str], embeddings: bool, findings: Path | None) -> None:
    chance, counts, listed = random.Random(0), Counter[str](), []
    for language in languages:
        rows = list(catalogue_rows(folder, language))
        verdicts = check(rows, embeddings=embeddings).verdicts
        flagged = sum(bool(verdict.critical) for verdict in verdicts)
        for row, verdict in zip(rows, verdicts, strict=True):
            counts.update(verdict.critical_kinds)
            listed += [
                (language, f.kind.value, row.src, row.hyp, f.reason) for f in verdict.critical
            ]
        sound = (row for row, verdict in zip(rows, verdicts, strict=True) if not verdict.critical)
        planted = [made for row in sound if (made := broken(row, chance))]
        after = check([row for _, row in planted], embeddings=False).verdicts
        missed = [
            made for made, verdict in zip(planted, after, strict=True) if not verdict.critical
        ]
        listed += [(language, "missed", row.src, row.hyp, way) for way, row in missed]
        counts.update(entries=len(rows), flagged=flagged, broken=len(planted), missed=len(missed))
        print(f"{language}: flagged {flagged}/{len(rows)}, missed {len(missed)}/{len(planted)}")
    print(dict(counts.most_common()))
    print(f"entries with a critical finding: {counts['flagged'] / counts['entries']:.2%}")
    print(f"broken placeholders found: {1 - counts['missed'] / counts['broken']:.2%}")
    if findings:
        columns = ("language", "kind", "src", "hyp", "reason")
        write_table(
            Table.from_records([dict(zip(columns, f, strict=True)) for f in listed]), findings
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("languages", nargs="*", default=LANGUAGES.split())
    parser.add_argument("--no-embeddings", dest="embeddings", action="store_false")
    parser.add_argument("--findings", type=Path, help="a table of each finding and each miss")
    given = parser.parse_args()
    main(given.folder, given.languages, given.embeddings, given.findings)
