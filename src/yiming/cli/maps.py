"""`yiming map`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from yiming.cli import options
from yiming.errors import InputError

app = typer.Typer()

Box = Annotated[str | None, typer.Option("--bbox", help="west,south,east,north in degrees.")]
Only = Annotated[
    list[str] | None,
    typer.Option("--only", help="Name only these categories, such as museum,park."),
]
Without = Annotated[
    list[str] | None, typer.Option("--without", help="Leave these categories unnamed.")
]
Backdrop = Annotated[
    Path | None, typer.Option("--backdrop", help="An OpenStreetMap extract to draw underneath.")
]
Page = Annotated[str | None, typer.Option("--page", help="A2, A3-landscape, Letter or 420x594mm.")]
Scale = Annotated[
    str | None, typer.Option("--scale", help="5000 or 1:5,000. By default, the largest that fits.")
]
Note = Annotated[
    str | None, typer.Option(help="Replaces the line that calls the names unofficial drafts.")
]
Legend = Annotated[bool, typer.Option("--legend/--no-legend", help="Explain a sheet's symbols.")]


@app.command("map")
def draw(
    source: Annotated[str, typer.Option("-i", "--input", help="Any file with positions, or -.")],
    target: Annotated[
        Path, typer.Option("-o", "--output", help=".html, .png, .svg, .pdf or .pmtiles.")
    ],
    title: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    credit: Annotated[str | None, typer.Option(help="Whom to name for the data.")] = None,
    note: Note = None,
    bbox: Box = None,
    only: Only = None,
    without: Without = None,
    backdrop: Backdrop = None,
    page: Page = None,
    scale: Scale = None,
    dpi: Annotated[int | None, typer.Option(help="Of a PNG: 300 on a --page, or else 192.")] = None,
    grid: Annotated[bool, typer.Option("--grid", help="Draw the index's grid.")] = False,
    legend: Legend = True,
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    engine: options.Engine = "compact",
    base_url: options.BaseUrl = None,
    glossary: options.Glossary = None,
    gazetteer: options.Gazetteers = None,
    no_gazetteer: options.NoGazetteer = False,
    style: options.Style = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Draw a bilingual map, with the names translated and any review of the file applied."""
    from yiming.maps import SheetOptions, check_map_output, draw_map
    from yiming.names.tables import Columns, read_places
    from yiming.translator import Translator

    sheet, box = SheetOptions(page, scale_of(scale), dpi, grid, legend), box_of(bbox)
    check_map_output(target, sheet)
    columns = Columns(name_column, category_column, country_column, id_column)
    translator = Translator(
        engine,
        glossary=glossary,
        gazetteer=gazetteer or (),
        use_gazetteer=not no_gazetteer,
        style=style,
        base_url=base_url,
        encoding=encoding,
    )
    draw_map(
        read_places(source, encoding=encoding, layer=layer, columns=columns),
        target,
        columns,
        translator=translator,
        redraft=engine != "compact" or bool(gazetteer) or no_gazetteer,
        category=category,
        country=country,
        title=title,
        credit=credit,
        note=note,
        bbox=box,
        only=listed(only),
        without=listed(without),
        backdrop=backdrop,
        **sheet._asdict(),
    )
    typer.echo(f"wrote {target}", err=True)


def box_of(text: str | None) -> tuple[float, float, float, float] | None:
    if text is None:
        return None
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--bbox {text} is not four numbers; give west,south,east,north") from None
    return west, south, east, north


def scale_of(text: str | None) -> int | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"(?:1 ?[:：/] ?)?(\d{1,12}|\d{1,3}(?:[, ]\d{3}){1,3})", text)):
        raise InputError(f"--scale {text} is not a scale; give one such as 5000 or 1:5,000")
    return int(re.sub("[, ]", "", found[1]))


def listed(options: list[str] | None) -> list[str]:
    """The items of an option that may be repeated, or given once with commas."""
    return [item for option in options or () for item in option.split(",") if item.strip()]
