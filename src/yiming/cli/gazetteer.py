"""`yiming gazetteer`."""

from typing import Annotated

import typer

from yiming.cli import options

app = typer.Typer()
group = typer.Typer(help="Make a gazetteer of established names.", no_args_is_help=True)
app.add_typer(group, name="gazetteer")


@group.command()
def fetch(
    source: Annotated[str, typer.Option("-i", "--input", help="Places with Wikidata ids.")],
    target: Annotated[str, typer.Option("-o", "--output", help="A table, for --gazetteer.")],
    contact: Annotated[
        str, typer.Option(help="Your e-mail or web address, which Wikimedia asks of its clients.")
    ] = "",
    api: Annotated[
        str | None, typer.Option(envvar="YIMING_WIKIDATA_API", help="A mirror's api.php.")
    ] = None,
    name_column: options.NameColumn = None,
    encoding: options.Encoding = None,
    layer: options.Layer = None,
) -> None:
    """Ask Wikidata for the Chinese labels of a file's ids. Only the ids are sent."""
    from yiming.names.tables import Columns
    from yiming.names.wikidata import WIKIDATA_API, fetch_gazetteer

    summary = fetch_gazetteer(
        source,
        target,
        contact=contact,
        api=api or WIKIDATA_API,
        columns=Columns(name_column),
        encoding=encoding,
        layer=layer,
    )
    typer.echo(summary, err=True)
