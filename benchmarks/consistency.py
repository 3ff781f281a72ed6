"""How many engine-made derived names hold their origin's rendering, with the graph and without.

    python benchmarks/consistency.py --data DATA

That is its rendering of the borrowed part: for a full link, its Chinese less a generic it gained.
"""

import argparse
from pathlib import Path

from yiming import Translator, translate
from yiming.formats.geometry import locate
from yiming.names.chinese import simplified
from yiming.names.records import Source
from yiming.names.tables import places_of, read_places
from yiming.translator.origins import derivation_from

MAPS = (
    "new-zealand.csv",
    *(f"{town}.osm.pbf" for town in ("baltimore", "columbus", "london", "rutland")),
)
ENGINE_MADE = (Source.DERIVED, Source.MODEL, Source.RULES)


def consistent(places, results, links) -> tuple[int, int]:
    """How many engine-made derived names hold the rendering, and how many there are."""
    held = []
    for link in links:
        origin, derived = results[link.origin], results[link.derived]
        if derived.source in ENGINE_MADE:
            known = derivation_from(
                places[link.origin], simplified(origin.name_zh), link.part, link.relation
            )
            # Where the part cannot be cut out of the origin, its usual form must be in both.
            part = (
                known.part_zh
                if known
                else translate(link.part, "town", places[link.origin].country)
            )
            held.append(part in derived.name_zh and (bool(known) or part in origin.name_zh))
    return sum(held), len(held)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    translator = Translator()
    print("| Map | Links | Engine-made | Consistent | With `--no-graph` |")
    for name in MAPS:
        table = read_places(data / "maps" / name)
        places, positions = places_of(table), locate(table)
        links = translator.links(places, positions)
        (good, made), (alone, made_alone) = (
            consistent(places, translator.translate_places(places, positions, used), links)
            for used in (links, [])
        )
        print(
            f"| {name} | {len(links):,} | {made:,} | {good / made:.2%} | {alone / made_alone:.1%} |"
        )


if __name__ == "__main__":
    main()
