"""Page sizes, in pixels of 1/96 inch."""

import re

from yiming.errors import InputError

PIXELS_PER_INCH = 96
PIXELS_PER_MM = PIXELS_PER_INCH / 25.4
LONGEST_SIDE_MM = 5080
"""The most that PDF readers open."""

_MILLIMETRES = {
    "A5": (148, 210), "A4": (210, 297), "A3": (297, 420), "A2": (420, 594), "A1": (594, 841),
    "A0": (841, 1189), "A6": (105, 148), "B5": (176, 250), "B4": (250, 353), "B3": (353, 500),
    "B2": (500, 707), "B1": (707, 1000), "B0": (1000, 1414), "Letter": (215.9, 279.4),
    "Legal": (215.9, 355.6), "Tabloid": (279.4, 431.8),
}  # fmt: skip
_UNITS = {"mm": 1, "cm": 10, "in": 25.4, None: 1}
_NAMED = re.compile(r"([a-z]+\d?)(?:[ ,:_-]*(portrait|landscape))?")
_MEASURED = re.compile(r"(\d+(?:\.\d+)?) *[x×*] *(\d+(?:\.\d+)?) *(mm|cm|in)?")
USUAL_PAGES = ("A4", "A3", "A2", "A1", "A0")


def page_sizes(page: str) -> list[tuple[float, float]]:
    """The width and height that a page may have: both ways round, unless `page` says which.

    It is a name such as A2 or A2-landscape, or a width and height such as 420x594mm.
    """
    text = page.strip().lower()
    names = {name.lower(): size for name, size in _MILLIMETRES.items()}
    if (named := _NAMED.fullmatch(text)) and named[1] in names:
        upright = names[named[1]]
        ways = {"portrait": upright, "landscape": upright[::-1]}
        sizes = [ways[named[2]]] if named[2] else list(ways.values())
    elif measured := _MEASURED.fullmatch(text):
        unit = _UNITS[measured[3]]
        sizes = [(float(measured[1]) * unit, float(measured[2]) * unit)]
    else:
        raise InputError(
            f"there is no page size {page!r}; give A0 to A6, B0 to B5, Letter, Legal or Tabloid, "
            "with -portrait or -landscape if you like, or a size such as 420x594mm"
        )
    if max(sizes[0]) > LONGEST_SIDE_MM:
        raise InputError(f"the page {page} is too large; give sides of at most {LONGEST_SIDE_MM}mm")
    return [(width * PIXELS_PER_MM, height * PIXELS_PER_MM) for width, height in sizes]
