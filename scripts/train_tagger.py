"""Train the tagger that ships, from labels/ and the public data.

python scripts/train_tagger.py --data DATA [--held-out-only]

It trains twice: first without the maps that `city-names.tsv` is drawn from and a twentieth of the
invented names, to measure and calibrate on those, and then on everything.
"""

import argparse
import zlib
from pathlib import Path
from statistics import fmean

from yiming.formats import read_table
from yiming.names.tagger.model import SHIPPED
from yiming.names.tagger.written import written_name
from yiming.training.tagger.knowledge import PublicWords, dictionary_of
from yiming.training.tagger.labels import read_labels
from yiming.training.tagger.recorded import aligned
from yiming.training.tagger.training import agrees, calibration_on, train_tagger

LABELS = Path(__file__).parents[1] / "labels"
HELD_OUT_MAPS = ("columbus", "harrisburg", "new-york", "rutland")


def recorded_labels(path, dictionary):
    table = read_table(path)
    columns = map(table.texts, ("name", "name_zh", "category", "country", "split"))
    found = (
        aligned(written_name(name, category, country), chinese, dictionary)
        for name, chinese, category, country, split in zip(*columns, strict=True)
        if split == "train"
    )
    return list(filter(None, found))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--held-out-only", action="store_true", help="save the first tagger")
    arguments = parser.parse_args()
    places = arguments.data / "places"
    public = PublicWords.read(places)
    files = {path.stem: read_labels(path) for path in sorted(LABELS.rglob("*.tsv"))}
    invented = [n for n in files["invented"] if zlib.crc32(n.name.name.encode()) % 20 == 0]
    held_out = {name: files[name] for name in HELD_OUT_MAPS} | {"invented": invented}
    dev = [label for labels in held_out.values() for label in labels]
    train = sorted({label for labels in files.values() for label in labels} - set(dev))
    recorded = recorded_labels(places / "facilities.tsv", dictionary_of(public, train))
    print(f"{len(train):,} labelled, {len(recorded):,} recorded and {len(dev):,} held-out names")

    tagger = train_tagger(train + recorded, public)
    for name, labels in held_out.items():
        parsed = (tagger.parse(n.name, n.kind, n.country) for n, *_ in labels)
        print(f"{name}: {fmean(map(agrees, parsed, labels)):.1%} are read exactly as labelled")
    calibration = calibration_on(tagger, dev)
    if not arguments.held_out_only:
        tagger = train_tagger(train + dev + recorded, public)
    tagger.calibration = calibration
    tagger.save(SHIPPED)


if __name__ == "__main__":
    main()
