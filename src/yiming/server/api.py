"""The HTTP API: one name, a batch of names, or a GeoJSON collection."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from yiming.formats.geojson import geojson_of, table_of_geojson
from yiming.formats.values import to_json
from yiming.names.glossary import Glossary
from yiming.names.records import Place, Source, Translation
from yiming.names.tables import Columns
from yiming.progress import log
from yiming.server.batching import Batcher
from yiming.server.hosting import Listener, guarded_app, loading
from yiming.translator import Translator

MAX_BYTES = 16 * 1024**2
MAX_NAMES = 10_000
_NAMES_IN_A_CHUNK = 256

Text = Annotated[str, Field(max_length=4096)]


class Name(BaseModel):
    """A place to translate."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: Text = Field(examples=["Snow Hill"])
    category: Text | None = Field(
        None, description="A GeoNames code, GNIS class, OSM tag or plain word"
    )
    country: Text | None = Field(None, description="An ISO 3166 code")
    id: Text | None = Field(None, description="The feature's id, for the glossary and gazetteer")

    def place(self) -> Place:
        return Place(self.name, self.category or "", self.country or "", self.id or "")


class Answer(BaseModel):
    """A translation, under the names of the columns that `yiming translate` writes."""

    name: str
    name_zh: str
    zh_source: Source
    zh_conf: float = Field(description="The chance that name_zh is right, 0 to 1")
    zh_alts: list[str]
    zh_origin: str
    zh_flags: list[str]


class Names(BaseModel):
    model_config = ConfigDict(extra="forbid")

    names: list[Name | Text] = Field(max_length=MAX_NAMES)


class Answers(BaseModel):
    translations: list[Answer]


class FeatureCollection(BaseModel):
    """GeoJSON. Everything in it comes back, with the Chinese added to each feature's properties."""

    model_config = ConfigDict(extra="allow")

    type: Literal["FeatureCollection"]
    features: list[dict[str, Any]] = Field(max_length=MAX_NAMES)


class CollectionOptions(BaseModel):
    """Which properties to read, where they have unusual names, and what stands in for none."""

    model_config = ConfigDict(extra="forbid")

    name_column: str | None = None
    category_column: str | None = None
    country_column: str | None = None
    id_column: str | None = None
    category: Text = ""
    country: Text = ""


def serve_api(
    translator: Translator | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve the API until Ctrl+C. `announce` is given its address once it is ready.

    >>> serve_api(Translator(glossary="examples/glossary.csv"))  # doctest: +SKIP
    http://127.0.0.1:8000/
    """
    with Listener(host, port, token) as listener:
        with loading():
            api = api_app(translator or Translator(), token=token)
        log.info("The API is described at %sopenapi.json. Ctrl+C stops it.", listener.url)
        announce(listener.url)
        listener.run(api)


def api_app(translator: Translator, *, token: str | None = None) -> FastAPI:
    """The API as an ASGI app. The translator is only ever called from one thread."""
    app = guarded_app("Yiming", token=token, max_bytes=MAX_BYTES)
    worker = ThreadPoolExecutor(1, "translator")
    # Whether a glossary's ids are row numbers shows only on a whole map, not in a batch of names.
    entries = translator.glossary.all_entries
    by_name = translator.with_glossary(
        Glossary(e._replace(id="", numbered=False) if e.numbered else e for e in entries)
    )

    def translate(places: Sequence[Place]) -> list[Answer]:
        # Names are not linked here, since a batch may hold the names of several callers.
        return list(map(_answer, places, by_name.translate_places(places, links=[])))

    translate([Place("Lake Talquin")])  # Load the engine, so that a broken one fails at the start.
    batcher = Batcher(translate, worker)

    @app.get("/translate", summary="Translate one name")
    async def translate_query(name: Annotated[Name, Query()]) -> Answer:
        return await batcher.ask(name.place())

    @app.post("/translate", summary="Translate one name")
    async def translate_one(name: Name) -> Answer:
        return await batcher.ask(name.place())

    @app.post("/translate/batch", summary="Translate many names, each on its own")
    async def translate_batch(batch: Names) -> Answers:
        places = [Place(name) if isinstance(name, str) else name.place() for name in batch.names]
        answers = []
        # A long list goes in chunks, so that other callers' single names are served in between.
        for start in range(0, len(places), _NAMES_IN_A_CHUNK):
            chunk = worker.submit(translate, places[start : start + _NAMES_IN_A_CHUNK])
            answers += await asyncio.wrap_future(chunk)
        return Answers(translations=answers)

    @app.post(
        "/translate/geojson",
        summary="Translate a collection, with derived names following their origins",
        response_model=FeatureCollection,
    )
    async def translate_geojson(
        collection: FeatureCollection, options: Annotated[CollectionOptions, Query()]
    ) -> Response:
        text = await asyncio.wrap_future(worker.submit(_geojson, translator, collection, options))
        return Response(text, media_type="application/geo+json")

    return app


def _answer(place: Place, translation: Translation) -> Answer:
    return Answer(
        name=place.name,
        name_zh=translation.name_zh,
        zh_source=translation.source,
        zh_conf=round(translation.confidence, 3),
        zh_alts=list(translation.alternatives),
        zh_origin=translation.origin,
        zh_flags=list(translation.flags),
    )


def _geojson(
    translator: Translator, collection: FeatureCollection, options: CollectionOptions
) -> str:
    columns = Columns(
        options.name_column, options.category_column, options.country_column, options.id_column
    )
    table = translator.translate_table(
        table_of_geojson(dict(collection)),
        columns,
        category=options.category,
        country=options.country,
    )
    return to_json(geojson_of(table))
