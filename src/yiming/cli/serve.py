"""`yiming serve`."""

from typing import Annotated

import typer

from yiming.cli import options

app = typer.Typer()

Host = Annotated[str, typer.Option(help="Any address but loopback needs a token.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")]
Token = Annotated[
    str | None, typer.Option(envvar="YIMING_TOKEN", help="A secret that callers must show.")
]


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    token: Token = None,
    engine: options.Engine = "compact",
    base_url: options.BaseUrl = None,
    glossary: options.Glossary = None,
    gazetteer: options.Gazetteers = None,
    no_gazetteer: options.NoGazetteer = False,
    style: options.Style = None,
    encoding: options.Encoding = None,
) -> None:
    """Translate over HTTP: one name, a batch or a GeoJSON collection."""
    from yiming.server.api import serve_api
    from yiming.translator import Translator

    translator = Translator(
        engine,
        glossary=glossary,
        gazetteer=gazetteer or (),
        use_gazetteer=not no_gazetteer,
        style=style,
        base_url=base_url,
        encoding=encoding,
    )
    serve_api(translator, host=host, port=port, token=token, announce=typer.echo)
