"""`yiming map`."""

from pathlib import Path
from typing import Annotated

import typer

from yiming.cli import options
from yiming.errors import InputError

app = typer.Typer()


@app.command("map")
def draw(
    source: Annotated[str, typer.Option("-i", "--input", help="Any file with positions, or -.")],
    target: Annotated[Path, typer.Option("-o", "--output", help=".html, .png, .svg or .pdf.")],
    title: Annotated[str | None, typer.Option(help="By default, the file's name.")] = None,
    credit: Annotated[str | None, typer.Option(help="Whom to name for the data.")] = None,
    bbox: Annotated[str | None, typer.Option(help="west,south,east,north in degrees.")] = None,
    category: options.Category = "",
    country: options.Country = "",
    name_column: options.NameColumn = None,
    category_column: options.CategoryColumn = None,
    country_column: options.CountryColumn = None,
    id_column: options.IdColumn = None,
    engine: options.Engine = "compact",
    base_url: options.BaseUrl = None,
    glossary: options.Glossary = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Draw a bilingual map, with the names translated and any review of the file applied."""
    from yiming.maps import check_map_output, draw_map
    from yiming.names.tables import Columns, read_places
    from yiming.translator import Translator
    from yiming.translator.decided import decided_table

    check_map_output(target)
    box = _box(bbox) if bbox else None
    columns = Columns(name_column, category_column, country_column, id_column)
    translator = Translator(engine, glossary=glossary, base_url=base_url, encoding=encoding)
    table = read_places(source, encoding=encoding, layer=layer, columns=columns)
    decided = decided_table(
        table,
        [source],
        translator,
        columns,
        category=category,
        country=country,
        redraft=engine != "compact",
    )
    draw_map(
        decided.table,
        target,
        columns,
        category=category,
        country=country,
        title=title,
        credit=credit,
        bbox=box,
    )
    typer.echo(f"wrote {target}", err=True)


def _box(text: str) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        raise InputError(f"--bbox {text} is not four numbers; give west,south,east,north") from None
    return west, south, east, north
