"""The exact checks beside translate-toolkit's pofilter, on the same published translations.

The strings are those of the compiled gettext catalogues in a folder, in twelve languages. They
shipped, so nearly every flag on them is a false alarm. Needs `pip install translate-toolkit`.
"""

import argparse
import gettext
import random
import time
from contextlib import suppress
from pathlib import Path

from translate.filters.checks import CheckerConfig, StandardChecker
from translate.storage.po import pounit

from yiming.evaluation.critical import exact_findings
from yiming.evaluation.rows import Row

LOCALES = "cs de es fr it ja ko pl pt_BR ru tr zh_CN"
LIKE_TESTS = ["emails", "numbers", "printf", "pythonbraceformat", "urls", "xmltags"]


def catalogue_strings(folder, count):
    """Source, translation and locale. Lists of ISO names are left out, as too easy."""
    strings = set()
    for locale in LOCALES.split():
        for path in sorted(folder.glob(f"{locale}/LC_MESSAGES/*.mo")):
            with path.open("rb") as file, suppress(OSError, ValueError):
                messages = (
                    {} if path.name.startswith("iso") else gettext.GNUTranslations(file)._catalog
                )
                strings |= {
                    (key.rpartition("\x04")[2], text, locale)
                    for key, text in messages.items()
                    if isinstance(key, str) and key and len(text) < 2_000
                }
    return random.Random(0).sample(sorted(strings), min(count, len(strings)))


def ours(strings):
    rows = [Row(src, hyp, "en", locale) for src, hyp, locale in strings]
    started = time.process_time()
    flagged = sum(bool(exact_findings(row.cleaned())) for row in rows)
    return time.process_time() - started, flagged


def pofilter(strings):
    units = [pounit(src) for src, _, _ in strings]
    for unit, (_, hyp, _) in zip(units, strings, strict=True):
        unit.target = hyp
    started = time.process_time()
    checkers = {
        locale: StandardChecker(CheckerConfig(targetlanguage=locale), limitfilters=LIKE_TESTS)
        for locale in LOCALES.split()
    }
    pairs = zip(units, strings, strict=True)
    flagged = sum(bool(checkers[locale].run_filters(unit)) for unit, (_, _, locale) in pairs)
    return time.process_time() - started, flagged


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--strings", type=int, default=100_000)
    arguments = parser.parse_args()
    strings = catalogue_strings(arguments.locales, arguments.strings)
    strings.sort(key=lambda string: string[2])
    for name, run in (("yiming", ours), ("pofilter", pofilter)):
        seconds, flagged = run(strings)
        print(f"{name}: {seconds:.1f} s of CPU for {len(strings):,} strings, {flagged:,} flagged")


if __name__ == "__main__":
    main()
