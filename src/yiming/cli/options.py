"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option


def _known_country(text: str) -> str:
    if text:
        from yiming.names.countries import check_country

        check_country(text)
    return text


Engine = Annotated[
    str, Option("--engine", help="compact, rules, a trained folder, hf:MODEL or openai:MODEL.")
]
BaseUrl = Annotated[str | None, Option("--base-url", help="The server of an openai: model.")]
Glossary = Annotated[
    list[Path] | None,
    Option("--glossary", help="A table with name and name_zh, or a log of decisions. Repeatable."),
]
Gazetteers = Annotated[
    list[Path] | None,
    Option("--gazetteer", help="Your conventional names: a table or GeoNames alternate names."),
]
NoGazetteer = Annotated[
    bool, Option("--no-gazetteer", help="Leave out the built-in conventional and personal names.")
]
Style = Annotated[
    Path | None, Option("--style", envvar="YIMING_STYLE", help="A house style, in TOML.")
]
Graph = Annotated[Path | None, Option("--graph", help="A stored graph of derived names.")]
NoGraph = Annotated[bool, Option("--no-graph", help="Translate each name on its own.")]
Category = Annotated[str, Option("--category", help="The category of names that have none.")]
Country = Annotated[
    str, Option("--country", help="The country of names that have none.", callback=_known_country)
]
NameColumn = Annotated[str | None, Option("--name-column", help="Found by its name if not given.")]
CategoryColumn = Annotated[str | None, Option("--category-column", help="Likewise.")]
CountryColumn = Annotated[str | None, Option("--country-column", help="Likewise.")]
IdColumn = Annotated[str | None, Option("--id-column", help="Likewise.")]
MeaningColumn = Annotated[
    str | None,
    Option("--meaning-column", help="What names mean locally; it is sent to a language model."),
]
Encoding = Annotated[
    str | None, Option("--encoding", help="Of text that is not UTF-8, such as gbk.")
]
Layer = Annotated[
    str | None, Option("--layer", help="The layer or sheet, where there are several.")
]
Ray = Annotated[
    str | None,
    Option("--ray", metavar="ADDRESS", help="Run on a Ray cluster: its HOST:PORT, or auto."),
]
