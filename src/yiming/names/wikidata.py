"""Chinese labels from Wikidata for the ids in a file, written as a gazetteer.

The client keeps to Wikimedia's rules: one request at a time, 50 ids in each, a user agent that
says who asks, `maxlag`, and a pause for as long as the server wants one.
"""

import time
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from yiming.errors import InputError, YimingError
from yiming.formats import Table, check_table_output, read_table, write_table
from yiming.formats.cells import frame_of
from yiming.formats.files import AnyPath
from yiming.names.gazetteer import Gazetteer
from yiming.names.gazetteer_files import CHINESE_TAGS, FETCHED
from yiming.names.recorded import recorded_forms
from yiming.names.tables import USUAL_COLUMNS, Columns, places_of, read_place_parts
from yiming.progress import log, track
from yiming.retries import retry_after

WIKIDATA_API = "https://www.wikidata.org/w/api.php"
_IDS_PER_REQUEST = 50
_MOST_LAG_SECONDS = 5
_FIRST_PAUSE, _LONGEST_PAUSE, _MOST_TRIES = 5.0, 600.0, 6
_CHINESE = tuple(tag for tag in CHINESE_TAGS if tag not in ("zh-hans-cn", "cmn"))
_ENGLISH = ("en", "en-gb", "mul")


class _Row(NamedTuple):
    wikidata: str
    name: str
    name_zh: str
    aliases: str
    source: str = FETCHED


class FetchSummary(NamedTuple):
    """How many ids were asked for, how many had a Chinese label, and how many were there before."""

    asked: int
    found: int
    kept: int

    def __str__(self) -> str:
        kept = f" {self.kept:,} were in the gazetteer already." if self.kept else ""
        return f"Chinese labels for {self.found:,} of {self.asked:,} ids.{kept}"


def fetch_gazetteer(
    source: AnyPath,
    target: AnyPath,
    *,
    contact: str = "",
    api: str = WIKIDATA_API,
    columns: Columns = USUAL_COLUMNS,
    encoding: str | None = None,
    layer: str | None = None,
) -> FetchSummary:
    """Write Wikidata's Chinese for the `wikidata` and `brand:wikidata` ids of a file of places.

    Only ids are sent, and only of rows that have no Chinese and no shipped name. `contact` is an
    e-mail or web address for the user agent. Rows that `target` has already stay as they are, so
    an editor may correct them and a run that was stopped goes on.

    >>> summary = fetch_gazetteer("london.osm.pbf", "wikidata.csv")  # doctest: +SKIP
    """
    check_table_output(target, inputs=[source])
    if not (contact.isascii() and contact.isprintable()):
        raise InputError("--contact takes an e-mail or web address in ASCII")
    earlier = _earlier_table(target)
    known = {row["wikidata"] for row in earlier}
    ids = _ids_in(source, columns, encoding, layer)
    wanted = sorted(ids - known, key=lambda each: int(each[1:]))
    agent = f"Yiming/{version('yiming')} ({contact or 'Chinese names for maps'})"
    headers = {"User-Agent": f"{agent} httpx/{httpx.__version__}"}
    rows: list[_Row] = []
    try:
        with httpx.Client(headers=headers, timeout=60) as client:
            for row in track(_fetch(client, api, wanted), "Wikidata", len(wanted)):
                rows.append(row)
    finally:
        if rows or not (earlier or wanted):
            _write([*earlier, *(row._asdict() for row in rows)], target)
    return FetchSummary(len(wanted), sum(bool(row.name_zh) for row in rows), len(ids & known))


def _ids_in(source: AnyPath, columns: Columns, encoding: str | None, layer: str | None) -> set[str]:
    shipped = Gazetteer.load()
    tables = read_place_parts(source, encoding=encoding, layer=layer, columns=columns)
    linked = [p for table in tables for p in places_of(table, columns) if p.wikidata or p.brand]
    if not linked:
        raise InputError(f"{source} has no ids in a wikidata or brand:wikidata column or tag")
    unnamed = (place for place in linked if not (place.name_zh or shipped.lookup(place)))
    return {each for place in unnamed for each in (place.wikidata, place.brand) if each}


def _earlier_table(target: AnyPath) -> list[dict[str, str]]:
    if not Path(target).is_file():
        return []
    table = read_table(target)
    if not set(_Row._fields) <= set(table.columns):
        raise InputError(
            f"{target} is not a gazetteer that this command wrote; choose another name"
        )
    cells = zip(*map(table.texts, table.columns), strict=True)
    return [dict(zip(table.columns, row, strict=True)) for row in cells]


def _write(rows: list[dict[str, str]], target: AnyPath) -> None:
    headings = list(rows[0]) if rows else _Row._fields
    frame = frame_of({heading: [row.get(heading, "") for row in rows] for heading in headings})
    write_table(Table(frame, str(target)), target)


def _fetch(client: httpx.Client, api: str, ids: Sequence[str]) -> Iterator[_Row]:
    for start in range(0, len(ids), _IDS_PER_REQUEST):
        batch = ids[start : start + _IDS_PER_REQUEST]
        entities = _entities(client, api, list(batch))
        # An id that was merged into another may be answered under the new one.
        entities |= {e["redirects"]["from"]: e for e in entities.values() if "redirects" in e}
        yield from (_row_of(each, entities.get(each, {})) for each in batch)


def _entities(client: httpx.Client, api: str, ids: list[str]) -> dict[str, Any]:
    """An id that never existed fails its whole request, which is then sent again without it."""
    while ids:
        body = _get(client, api, ids)
        error = body.get("error")
        if not error:
            return dict(body.get("entities") or {})
        if error.get("code") != "no-such-entity" or error.get("id") not in ids:
            raise YimingError(f"{api} answered: {error.get('info') or error}")
        ids.remove(error["id"])
    return {}


def _get(client: httpx.Client, api: str, ids: list[str]) -> dict[str, Any]:
    query = {
        "action": "wbgetentities",
        "ids": "|".join(ids),
        "props": "labels|aliases",
        "languages": "|".join([*_CHINESE, *_ENGLISH]),
        "maxlag": str(_MOST_LAG_SECONDS),
        "format": "json",
    }
    for attempt in range(_MOST_TRIES):
        try:
            response = client.get(api, params=query)
            is_busy = response.status_code == 429 or response.is_server_error
            body = {} if is_busy else dict(response.raise_for_status().json())
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise InputError(f"--api takes a web address, such as {WIKIDATA_API}") from None
        except httpx.RequestError:
            raise YimingError(f"cannot reach {api}; run the command again to go on") from None
        except httpx.HTTPStatusError:
            cure = "; give --contact" if response.status_code == 403 else ""
            raise YimingError(f"{api} answered {response.status_code}{cure}") from None
        except (ValueError, TypeError):
            raise YimingError(f"{api} is not Wikidata's API; check --api") from None
        if not is_busy and body.get("error", {}).get("code") not in ("maxlag", "ratelimited"):
            return body
        pause = retry_after(response.headers) or _FIRST_PAUSE * 2**attempt
        if pause > _LONGEST_PAUSE or attempt == _MOST_TRIES - 1:
            break
        log.info("Wikidata is busy; waiting %.0f s", pause)
        time.sleep(pause)
    raise YimingError(f"{api} is busy; run the command again later to go on")


def _row_of(item: str, entity: dict[str, Any]) -> _Row:
    # Wikidata writes an empty list where there are no labels.
    labels, aliases = (entity.get(part) or {} for part in ("labels", "aliases"))
    english = [labels[tag]["value"] for tag in _ENGLISH if tag in labels]
    english += [alias["value"] for tag in _ENGLISH for alias in aliases.get(tag, ())]
    name, *others = dict.fromkeys(english) or [""]
    chinese = "|".join(labels[tag]["value"] for tag in _CHINESE if tag in labels)
    return _Row(item, name, "|".join(recorded_forms(chinese, name)), "|".join(others))
