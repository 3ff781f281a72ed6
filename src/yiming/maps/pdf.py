"""A drawing as PDF, with embedded fonts and text that can be searched; and that page as PNG."""

import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas

from yiming.errors import InputError
from yiming.maps.fonts import UNITS_PER_EM, Fonts
from yiming.maps.graphics import HALO, HALO_WIDTH, Drawing, Lettering, PageLayer, Paths
from yiming.maps.paper import PIXELS_PER_INCH

_POINTS_PER_INCH = 72
_MOST_PNG_PIXELS = 300_000_000
_ROUND = 1


def pdf_of(drawing: Drawing, fonts: Fonts) -> bytes:
    points = _POINTS_PER_INCH / PIXELS_PER_INCH
    names = {bold: fonts.register(drawing.characters(bold), bold) for bold in (False, True)}
    size = drawing.width * points, drawing.height * points
    canvas = Canvas(
        io.BytesIO(), size, invariant=True, initialFontName=names[False], lang="zh-Hans"
    )
    canvas.setTitle(drawing.title)
    canvas.setCreator("Yiming")
    canvas.setAuthor("")
    canvas.setSubject("")
    canvas.transform(points, 0, 0, -points, 0, size[1])
    canvas.setLineJoin(_ROUND)
    _Painter(canvas, fonts, names).paint(PageLayer("", drawing.layers))
    return bytes(canvas.getpdfdata())


def save_png(drawing: Drawing, fonts: Fonts, file: Path, dpi: int) -> None:
    import pypdfium2

    square_inches = drawing.width * drawing.height / PIXELS_PER_INCH**2
    if square_inches * dpi**2 > _MOST_PNG_PIXELS:
        most = int(math.sqrt(_MOST_PNG_PIXELS / square_inches))
        raise InputError(
            f"at {dpi} dpi this page has over {_MOST_PNG_PIXELS:,} pixels; "
            f"give --dpi {most} or less, or write .pdf"
        )
    with pypdfium2.PdfDocument(pdf_of(drawing, fonts)) as document:
        image = document[0].render(scale=dpi / _POINTS_PER_INCH, rev_byteorder=True).to_pil()
        image.save(file, "PNG", dpi=(dpi, dpi), compress_level=3)


class _Painter:
    def __init__(self, canvas: Canvas, fonts: Fonts, font_names: dict[bool, str]) -> None:
        self._canvas, self._fonts, self._font_names = canvas, fonts, font_names

    def paint(self, layer: PageLayer) -> None:
        canvas = self._canvas
        canvas.saveState()
        if layer.clip:
            outline = canvas.beginPath()
            outline.rect(*layer.clip)
            canvas.clipPath(outline, stroke=0, fillMode=FILL_NON_ZERO)
        if layer.has_halo:
            canvas.setStrokeColor(HALO)
            for text in layer.texts():
                self._halo(text)
        for mark in layer.marks:
            if isinstance(mark, PageLayer):
                self.paint(mark)
            elif isinstance(mark, Lettering):
                self._text(mark)
            else:
                self._paths(mark)
        canvas.restoreState()

    def _paths(self, paths: Paths) -> None:
        canvas = self._canvas
        canvas.saveState()
        if paths.stroke:
            canvas.setStrokeColor(paths.stroke, None if paths.opacity == 1 else paths.opacity)
            canvas.setLineWidth(paths.width)
            canvas.setLineCap(0 if paths.dash else _ROUND)
            canvas.setDash(list(paths.dash or ()))
        if paths.fill:
            canvas.setFillColor(paths.fill)
        painting = "B" if paths.fill and paths.stroke else "f" if paths.fill else "S"
        canvas.addLiteral(paths.written("%.2f %.2f m ", "%.2f %.2f l ", "h ") + painting)
        canvas.restoreState()

    def _text(self, text: Lettering) -> None:
        canvas = self._canvas
        canvas.setFillColor(text.ink)
        pen = canvas.beginText()
        pen.setFont(self._font_names[text.bold], text.size)
        for piece, matrix in self._placed(text, text.text if text.upright else [text.text]):
            pen.setTextTransform(*matrix)
            pen.textOut(piece)
        if text.angle:
            # Without this, readers take a slanted or upright name for loose letters.
            spelled = text.text.encode("utf-16-be").hex()
            canvas.addLiteral(f"/Span << /ActualText <FEFF{spelled}> >> BDC")
        canvas.drawText(pen)
        if text.angle:
            canvas.addLiteral("EMC")

    def _halo(self, text: Lettering) -> None:
        """A halo is drawn as outlines and not as text, or a search would find each name twice."""
        canvas, scale = self._canvas, text.size / UNITS_PER_EM
        canvas.setLineWidth(HALO_WIDTH / scale)
        for character, matrix in self._placed(text, text.text):
            if character != " ":
                a, b, c, d = (scale * number for number in matrix[:4])
                canvas.addLiteral(
                    f"q {a:.5f} {b:.5f} {c:.5f} {d:.5f} {matrix[4]:.2f} {matrix[5]:.2f} cm"
                )
                canvas.doForm(self._outline(character, text.bold))
                canvas.addLiteral("Q")

    def _outline(self, character: str, bold: bool) -> str:
        """The name of a form that strokes a character, which is stored once."""
        canvas, name = self._canvas, f"{'b' if bold else 'r'}{ord(character):X}"
        if not canvas.hasForm(name):
            canvas.beginForm(name, *np.multiply((-1, -1, 2, 2), UNITS_PER_EM).tolist())
            rings = Paths(self._fonts.outline(character, bold), closed=True)
            canvas.addLiteral(rings.written("%d %d m ", "%d %d l ", "h ") + "S")
            canvas.endForm()
        return name

    def _placed(
        self, text: Lettering, pieces: Iterable[str]
    ) -> Iterator[tuple[str, tuple[float, ...]]]:
        """Each piece of a text, with the matrix that puts it on the page."""
        cos, sin = math.cos(text.angle), math.sin(text.angle)
        along = -text.align * self._fonts.width(text.text, text.size, text.bold)
        across, up = (sin, -cos) if text.upright else (cos, sin)
        for piece in pieces:
            # The page's y runs downward, so the glyphs are mirrored back.
            yield piece, (across, up, up, -across, text.x + along * cos, text.y + along * sin)
            along += self._fonts.width(piece, text.size, text.bold)
