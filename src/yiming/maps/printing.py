"""A scene printed on a sheet, as PDF, SVG or PNG."""

from pathlib import Path

import numpy as np

from yiming.maps.coasts import with_coasts
from yiming.maps.drawing import drawing_of
from yiming.maps.fonts import Fonts
from yiming.maps.paper import PIXELS_PER_MM
from yiming.maps.pdf import pdf_of, save_png
from yiming.maps.scene import Scene
from yiming.maps.sheet import Sheet, lay_out_sheet
from yiming.maps.sheet_options import SheetOptions
from yiming.maps.svg import save_svg
from yiming.progress import log

_PRINT_DPI, _SCREEN_DPI = 300, 192


def print_sheet(scene: Scene, options: SheetOptions, file: Path) -> None:
    """Write the format that the file's name ends in."""
    fonts = Fonts()
    sheet = lay_out_sheet(with_coasts(scene), options, fonts)
    drawing = drawing_of(sheet, fonts)
    match file.suffix.lower():
        case ".svg":
            save_svg(drawing, fonts, file)
        case ".pdf":
            file.write_bytes(pdf_of(drawing, fonts))
        case _:
            dpi = options.dpi or (_PRINT_DPI if options.page else _SCREEN_DPI)
            save_png(drawing, fonts, file, dpi)
    _report(sheet)


def _report(sheet: Sheet) -> None:
    scene, page = sheet.scene, sheet.page
    size = f"{page.width / PIXELS_PER_MM:.0f} x {page.height / PIXELS_PER_MM:.0f} mm"
    log.info("%s labels at 1:%s on %s.", f"{len(sheet.labels):,}", f"{page.scale:,}", size)
    is_off = ~page.holds(page.pixels(scene.anchors)) & ~np.isnan(scene.anchors[:, 0])
    if count := int((is_off & ~scene.outside).sum()):
        log.info("Rows outside the map: %s. --bbox sets what it shows.", f"{count:,}")
