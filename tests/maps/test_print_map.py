import re
import shutil
import subprocess

import numpy as np
import pypdfium2
import pytest
from lxml import etree
from matplotlib import font_manager
from PIL import Image

from yiming.errors import YimingError
from yiming.formats import Table
from yiming.maps import check_map_output, draw_map

SVG = "{http://www.w3.org/2000/svg}"
LAYER_NAME = "{http://www.inkscape.org/namespaces/inkscape}label"

pytestmark = pytest.mark.usefixtures("font")


def layers_of(path):
    return {g.get(LAYER_NAME): g for g in etree.parse(path).iter(f"{SVG}g")}


def texts_in(element):
    return [text.text for text in element.iter(f"{SVG}text")]


def test_an_svg_has_live_text_in_named_layers(lakeside, tmp_path):
    draw_map(lakeside, tmp_path / "a.svg", title="湖畔 Lakeside")
    layers = layers_of(tmp_path / "a.svg")
    assert texts_in(layers["Chinese names"]).count("门罗街") == 1
    assert "Monroe Street" in texts_in(layers["English names"])
    assert "门罗街" not in texts_in(layers["English names"])
    assert {"湖畔 Lakeside", "500 m", lakeside.credit} <= set(texts_in(layers["Margins"]))
    assert {"水域", "Main road"} <= set(texts_in(layers["Legend"]))
    ids = [layer.get("id") for layer in etree.parse(tmp_path / "a.svg").iter(f"{SVG}g")]
    assert len(set(ids)) == len(ids)


def test_a_publisher_can_replace_or_remove_the_note_on_drafts(lakeside, tmp_path):
    notes = []
    for note in (None, "", "2027年第一版"):
        draw_map(lakeside, tmp_path / "a.svg", note=note)
        notes.append(texts_in(layers_of(tmp_path / "a.svg")["Margins"])[-1])
    assert "unofficial drafts" in notes[0]
    assert notes[1:] == [lakeside.credit, "2027年第一版"]


def test_a_pdf_finds_each_name_once_whichever_way_it_runs(lakeside, tmp_path):
    draw_map(lakeside, tmp_path / "a.pdf", page="A3")
    page = pypdfium2.PdfDocument(tmp_path / "a.pdf")[0]
    assert np.round(np.divide(page.get_size(), 72 / 25.4)).tolist() == [420, 297]
    text = page.get_textpage().get_text_range()
    assert [text.count(name) for name in ("门罗街", "Monroe Street", "杰克逊公园路")] == [1, 1, 1]


@pytest.mark.skipif(not shutil.which("pdffonts"), reason="Poppler is not installed")
def test_a_pdf_embeds_real_fonts(lakeside, tmp_path):
    draw_map(lakeside, tmp_path / "a.pdf")
    fonts = subprocess.check_output(["pdffonts", tmp_path / "a.pdf"], text=True).splitlines()[2:]
    assert fonts
    assert all(re.search(r"TrueType +\S+ +yes yes yes", font) for font in fonts)
    text = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"]).decode()
    assert all(name in text for name in ("门罗街", "Monroe Street", "Jackson Park Road"))


def test_a_png_has_the_page_and_the_resolution_asked_for(lakeside, tmp_path):
    draw_map(lakeside, tmp_path / "a.png", page="8x6in", dpi=100, legend=False)
    image = Image.open(tmp_path / "a.png")
    assert image.size == (800, 600)
    assert image.info["dpi"] == pytest.approx((100, 100), abs=0.01)


def test_bbox_sets_what_is_drawn(lakeside, tmp_path):
    box = (-83.192, 35.611, -83.184, 35.614)
    draw_map(lakeside, tmp_path / "a.png", bbox=box, dpi=48, legend=False)
    pixels = np.array(Image.open(tmp_path / "a.png").convert("RGB"))
    assert (pixels == (0xB5, 0xD7, 0xEA)).all(axis=2).mean() > 0.5


def test_roads_are_thin_at_a_small_scale(lakeside, tmp_path):
    draw_map(lakeside, tmp_path / "a.svg", bbox=(-83.4, 35.4, -83.0, 35.8))
    lines = layers_of(tmp_path / "a.svg")["Lines"].iter(f"{SVG}path")
    assert max(float(line.get("stroke-width")) for line in lines) < 4  # About a millimetre.


def test_odd_names_are_text_and_undrawable_ones_are_left_out(tmp_path):
    names = ["$5 \\x{ --> <b>)", "กรุงเทพ"]
    columns = {"name": names, "name_zh": ["甲", "曼谷"], "zh_source": ["model"] * 2}
    table = Table.from_columns(columns | {"lat": [1, 2], "lon": [1, 2]})
    for suffix in ("svg", "pdf"):
        draw_map(table, tmp_path / f"a.{suffix}", title="$a^$\x00")
    texts = texts_in(etree.parse(tmp_path / "a.svg"))
    assert {"甲", "曼谷", "$a^$", names[0]} <= set(texts)
    assert names[1] not in texts
    assert names[0] in pypdfium2.PdfDocument(tmp_path / "a.pdf")[0].get_textpage().get_text_range()


def test_without_a_chinese_font_the_message_names_one(monkeypatch, tmp_path):
    latin = [font for font in font_manager.fontManager.ttflist if font.name.startswith("DejaVu")]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", latin)
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with pytest.raises(YimingError, match="install Noto Sans CJK SC"):
        check_map_output(tmp_path / "a.png")
    check_map_output(tmp_path / "a.html")
