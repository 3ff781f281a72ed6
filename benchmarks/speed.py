"""Time every feature through every interface, beside its peers, and print Markdown tables.

python benchmarks/speed.py --data DATA [--scale 0.02] [GROUP...]
"""

import argparse
import compileall
import shutil
import sys
import tempfile
import time
from pathlib import Path

from timing import evaluation, formats, pages, places, serving
from timing.bench import Bench, markdown

import yiming

GROUPS = {
    "new-zealand": places.new_zealand,
    "start": places.start,
    "translate": places.translate,
    "formats": formats.formats,
    "graph": places.graph,
    "links": places.links,
    "map": places.maps,
    "review": places.review,
    "pages": pages.pages,
    "serve": serving.serve,
    "score": evaluation.score,
    "check": evaluation.check,
    "mos": evaluation.mos,
    "bench": evaluation.suites,
    "curate": evaluation.curate,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the inputs' sizes")
    parser.add_argument("--keep", type=Path, help="copy the inputs and outputs here, to profile on")
    options = parser.parse_args()
    chosen = options.groups or list(GROUPS)
    if unknown := [name for name in chosen if name not in GROUPS]:
        parser.error(f"there is no group {unknown[0]}; choose from {', '.join(GROUPS)}")
    if not all((options.data / part).is_dir() for part in ("places", "maps", "mt")):
        parser.error(f"{options.data} needs the folders places, maps and mt; see docs/speed.md")
    if "pages" in chosen and not shutil.which("chromium"):
        parser.error("the group pages needs chromium on the PATH; install it, or name other groups")
    compileall.compile_dir(Path(yiming.__file__).parent, quiet=1)  # As installing a wheel does.
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.data.resolve(), Path(folder), options.scale)
        started = time.perf_counter()
        for name in chosen:
            print(f"### {name}\n\n{markdown(GROUPS[name](bench))}\n", flush=True)
            print(f"{name} ended after {time.perf_counter() - started:.0f} s", file=sys.stderr)
        if options.keep:
            shutil.copytree(folder, options.keep, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
