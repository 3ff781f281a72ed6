"""The installed fonts in which a sheet is set, and the subsets of them that its files embed."""

import hashlib
import io
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path as Outline

from yiming.errors import YimingError
from yiming.geography.kinds import SIMPLIFIED_CHINESE
from yiming.names.chinese import is_chinese

ASCENT = 0.88
"""How far the square of a Chinese character rises above the baseline, in ems."""
_OTHER_SCRIPTS = "DejaVu Sans"  # Comes with Matplotlib.
UNITS_PER_EM = 1000
_COARSE = 10


def chinese_family() -> str:
    """The best simplified Chinese font that is installed."""
    if not (found := _installed()):
        # Matplotlib remembers the fonts that it saw first, and one may have been installed since.
        for path in font_manager.findSystemFonts():
            with suppress(OSError, RuntimeError):
                font_manager.fontManager.addfont(path)
        found = _installed()
    if not found:
        raise YimingError(
            "no simplified Chinese font is installed; install Noto Sans CJK SC "
            "(Debian, Ubuntu: apt install fonts-noto-cjk), or write .html"
        )
    return found


def _installed() -> str | None:
    names = set(font_manager.get_font_names())
    return next((name for name in SIMPLIFIED_CHINESE if name in names), None)


class Fonts:
    """A Chinese font in two weights, with another behind it for the letters that it lacks.

    Unless `required`, text can be measured even where no Chinese font is installed.
    """

    def __init__(self, *, required: bool = True) -> None:
        family = chinese_family() if required else _installed()
        self.families = [family, _OTHER_SCRIPTS] if family else [_OTHER_SCRIPTS]
        self._faces = cache(self._opened)
        self._advance = cache(self._measured)

    def can_draw(self, text: str) -> bool:
        return all(self._advance(character, False) is not None for character in text)

    def width(self, text: str, size: float, bold: bool = False) -> float:
        """The width of a text, in the unit of its size."""
        return size * sum(self._advance(character, bold) or 0 for character in text)

    def outline(self, character: str, bold: bool = False) -> list[Any]:
        """The rings of a character's shape, as points in thousandths of an em."""
        if not (face := self._face_with(character, bold)):
            return []
        face.load_char(ord(character), LoadFlags.NO_HINTING)
        vertices, codes = face.get_path()
        # Curves are cut into lines that stay within about a unit, so coarser units give fewer.
        rings = Outline(vertices / _COARSE, codes).to_polygons() if len(codes) else []
        return [_COARSE * ring for ring in map(np.asarray, rings)]

    def subset(self, characters: Iterable[str], bold: bool = False) -> bytes:
        """A TrueType font of these characters.

        Chinese fonts mostly have PostScript outlines, which ReportLab cannot embed, so the
        outlines are converted.
        """
        from fontTools.fontBuilder import FontBuilder

        drawn = sorted(filter(self.can_draw, {" ", *characters}))
        names = {character: f"u{ord(character):04X}" for character in drawn}
        glyphs = {names[character]: self._glyph(character, bold) for character in drawn}
        glyphs = {".notdef": self._glyph(" ", bold), **glyphs}
        builder = FontBuilder(UNITS_PER_EM)
        builder.updateHead(created=0, modified=0)
        builder.font.recalcTimestamp = False
        builder.setupGlyphOrder(list(glyphs))
        builder.setupCharacterMap({ord(character): name for character, name in names.items()})
        builder.setupGlyf(glyphs)
        widths = {names[c]: round(self.width(c, UNITS_PER_EM, bold)) for c in drawn}
        builder.setupHorizontalMetrics(
            {name: (widths.get(name, 0), glyph.xMin) for name, glyph in glyphs.items()}
        )
        ascent, descent = round(ASCENT * UNITS_PER_EM), round((ASCENT - 1) * UNITS_PER_EM)
        builder.setupHorizontalHeader(ascent=ascent, descent=descent)
        builder.setupOS2(sTypoAscender=ascent, sTypoDescender=descent, fsType=0)
        # ReportLab takes two fonts of one name for the same, so the name tells the characters.
        digest = hashlib.sha256("".join(drawn).encode()).hexdigest()[:8]
        style = "Bold" if bold else "Regular"
        name = f"{self.families[0].replace(' ', '')}-{style}-{digest}"
        builder.setupNameTable({"familyName": name, "styleName": style, "psName": name})
        builder.setupPost(keepGlyphNames=False)
        builder.save(file := io.BytesIO())
        return file.getvalue()

    def register(self, characters: Iterable[str], bold: bool = False) -> str:
        """Give ReportLab a `subset`, and return the name under which it sets text in it."""
        from reportlab.pdfbase import pdfmetrics
        from reportlab.pdfbase.ttfonts import TTFont

        data = self.subset(characters, bold)
        name = hashlib.sha256(data).hexdigest()[:16]
        if name not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(TTFont(name, io.BytesIO(data)))
        return name

    def _opened(self, bold: bool) -> list[FT2Font]:
        faces = []
        for family in self.families:
            wanted = font_manager.FontProperties(
                family=[family], weight="bold" if bold else "normal"
            )
            path = font_manager.findfont(wanted)
            faces.append(FT2Font(path.path, face_index=path.face_index))
            faces[-1].set_size(UNITS_PER_EM, 72)
        return faces

    def _face_with(self, character: str, bold: bool) -> FT2Font | None:
        return next((f for f in self._faces(bold) if f.get_char_index(ord(character))), None)

    def _measured(self, character: str, bold: bool) -> float | None:
        if face := self._face_with(character, bold):
            glyph = face.load_char(ord(character), LoadFlags.NO_HINTING)
            return glyph.linearHoriAdvance / 65536 / UNITS_PER_EM
        return 1.0 if len(self.families) == 1 and is_chinese(character) else None

    def _glyph(self, character: str, bold: bool) -> Any:
        from fontTools.pens.cu2quPen import Cu2QuPen
        from fontTools.pens.ttGlyphPen import TTGlyphPen

        glyph_pen = TTGlyphPen(None)
        if face := self._face_with(character, bold):
            face.load_char(ord(character), LoadFlags.NO_HINTING)
            _trace(*face.get_path(), Cu2QuPen(glyph_pen, max_err=1))
        return glyph_pen.glyph()


def _trace(vertices: Any, codes: Any, pen: Any) -> None:
    """Draw one of Matplotlib's outlines with one of fontTools' pens."""
    strokes = {
        int(Outline.MOVETO): (1, pen.moveTo),
        int(Outline.LINETO): (1, pen.lineTo),
        int(Outline.CURVE3): (2, pen.qCurveTo),
        int(Outline.CURVE4): (3, pen.curveTo),
        int(Outline.CLOSEPOLY): (1, lambda _: pen.closePath()),
    }
    points, steps, at = list(map(tuple, vertices.tolist())), codes.tolist(), 0
    while at < len(steps):
        count, stroke = strokes[steps[at]]
        stroke(*points[at : at + count])
        at += count
