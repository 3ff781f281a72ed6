"""Make a suite, and files of real systems' outputs, from WMT22, RoCS-MT and CoCoA-MT.

python benchmarks/wmt22_suite.py --data DATA -o real
yiming bench run real --only wmt22 --only ecommerce -s real/outputs/wmt22.jsonl

No system was run on more than one of the three collections, so each has its own file of outputs.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from yiming.evaluation.suites.suite import Manifest, SetSpec, Suite, SuiteItem, write_suite
from yiming.formats import Table, read_lines, write_table

TASKS = {"wmt22": "general", "ecommerce": "domain", "rocs": "robustness", "cocoa": "honorific"}


def main(data: Path, output: Path, target: str) -> None:
    items: dict[str, dict[str, SuiteItem]] = {name: {} for name in TASKS}
    outputs: dict[str, list[dict[str, str]]] = {"wmt22": [], "rocs": [], "cocoa": []}

    def rows(name: str, language: str) -> list[dict[str, Any]]:
        records = map(json.loads, read_lines(data / "mt" / f"{name}.jsonl.gz"))
        return [row for row in records if (row["src_lang"], row["tgt_lang"]) == ("en", language)]

    def add(name: str, row: dict[str, Any], **fields: Any) -> str:
        key = str(row["seg"])
        if key not in items[name]:
            known = {field: row[field] for field in ("src", "ref", "src_lang", "tgt_lang")}
            items[name][key] = SuiteItem(id=key, **known | fields)
        return f"{name}/{key}"

    def answer(file: str, row: dict[str, Any], request: str, column: str = "hyp") -> None:
        outputs[file].append({"system": row["system"], "id": request, "hyp": row[column]})

    for row in rows("wmt22-outputs", target):
        name = "ecommerce" if row["domain"] == "ecommerce" else "wmt22"
        answer("wmt22", row, add(name, row, scenario=row["domain"]))
    for row in rows("rocs-outputs", "de"):
        request = add("rocs", row, src=row["src_clean"], noisy={"real": row["src"]})
        answer("rocs", row, request, "hyp_clean")
        answer("rocs", row, f"{request}/real")
    for row in rows("formality-references", "ja"):
        if (row["split"], row["label"]) == ("test", "formal"):
            # Its markers are one translator's words; morphology accepts any polite wording.
            add("cocoa", row, formality="formal")
    for row in rows("formality-outputs-en-ja", "ja"):
        if row["label"] == "formal":
            answer("cocoa", row, f"cocoa/{row['seg']}")

    manifest = Manifest(
        name="WMT22, RoCS-MT and CoCoA-MT",
        description="Public test sets, translated by professionals.",
        sets=[SetSpec(name=name, task=task) for name, task in TASKS.items()],
    )
    write_suite(
        Suite(manifest, {k: list(v.values()) for k, v in items.items()}), output / "suite.toml"
    )
    (output / "outputs").mkdir(exist_ok=True)
    for name, records in outputs.items():
        write_table(Table.from_records(records), output / "outputs" / f"{name}.jsonl")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--target", choices=["de", "ja", "zh"], default="de", help="of WMT22")
    arguments = parser.parse_args()
    main(arguments.data, arguments.output, arguments.target)
