"""Translation, the graph, maps and review."""

import json
import math
import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx
import phonetisaurus_peer

from timing import towns
from timing.bench import Bench, Row, cells, served, task
from timing.timer import YIMING, run, seconds_of
from yiming.formats import read_lines, read_table, write_table
from yiming.server.api import MAX_NAMES

NAMES = "from yiming.formats import read_lines; names = read_lines('names.txt')"
READ = "from yiming.names.tables import places_of, read_places"
REVIEW = "import yiming.review as review; file = review.PlaceFile(Path('translated.gpkg'))"
GRAPH = "from yiming.graph.store import Graph"
SINGLE_NAMES = 500


def phonetisaurus(names: list[str], model: Path) -> float:
    """Seconds for two processes to transcribe the distinct names, half each."""
    names = sorted(set(names))
    with ThreadPoolExecutor(2) as pool:
        halves = names[::2], names[1::2]
        return seconds_of(
            lambda: list(pool.map(phonetisaurus_peer.transcribe, halves, [model] * 2))
        )


def new_zealand(bench: Bench) -> Iterator[Row]:
    source, folder = bench.data / "maps" / "new-zealand.csv", bench.folders[0]
    table = read_table(source)
    if bench.scale < 1:
        table, source = table.take(range(math.ceil(len(table) * bench.scale))), folder / "nz.csv"
        write_table(table, source)
    model = phonetisaurus_peer.trained(bench.data)
    ours, theirs = [], []
    for _ in range(3):
        theirs.append(phonetisaurus(table.texts("name"), model))
        ours.append(run(YIMING, "translate", "-i", source, "-o", folder / "nz-zh.csv"))
    usage, peer = sorted(ours)[1], median(theirs)
    figures = {"Times as fast": f"{peer / usage.seconds:.2f}", "Peak MB": round(usage.megabytes)}
    yield task(f"Yiming, {len(table):,} rows", {"Seconds": usage.seconds}, figures)
    yield task("Two Phonetisaurus processes", {"Seconds": peer})


def start(_: Bench) -> Iterator[Row]:
    for arguments in ("--help", "prompt 'Lake Talquin'", "translate 'Lake Talquin'"):
        usage = sorted(run(YIMING, *shlex.split(arguments)) for _ in range(5))[2]
        figures = {"Seconds": usage.seconds, "Peak MB": round(usage.megabytes)}
        yield task(f"`yiming {arguments}`", figures)


def translate(bench: Bench) -> Iterator[Row]:
    towns.translated(bench)
    towns.stored_graph(bench)
    for name, option, keywords in (
        ("A file", "", ""),
        ("with a glossary", "--glossary glossary.csv", "glossary='glossary.csv'"),
        ("with a stored graph", "--graph stored.ttl", "graph='stored.ttl'"),
    ):
        call = f"translate_file('points.geojson', 'out.geojson', Translator({keywords}))"
        yield task(
            name,
            bench.command(f"translate -i points.geojson -o out.geojson {option}"),
            bench.python("from yiming import Translator, translate_file", call),
            {} if "graph" in option else bench.http(f"serve {option}", _post_collection),
        )
    yield task(
        "A list of names",
        bench.command("translate -i names.txt -o out.csv"),
        bench.python(NAMES, "yiming.Translator().translate_places([*map(yiming.Place, names)])"),
        bench.http("serve", _post_batches),
    )
    model = phonetisaurus_peer.trained(bench.data)
    peer = [phonetisaurus(read_lines(folder / "names.txt"), model) for folder in bench.folders]
    yield task("The same, by two Phonetisaurus processes", cells("Command", peer))
    yield task(
        f"{SINGLE_NAMES} names, one at a time",
        bench.python(NAMES, f"for name in names[-{SINGLE_NAMES}:]: yiming.translate(name)"),
        bench.http("serve", _get_names),
    )
    parse = "from yiming.names.parsing import parse_name"
    yield task("Parsing alone", bench.python(f"{NAMES}; {parse}", "[*map(parse_name, names)]"))
    prompt = "from yiming.translator.prompting import prompt_for"
    call = "for name in names: prompt_for(yiming.Place(name), 'CLS_rd')"
    yield task("Prompts", bench.python(f"{NAMES}; {prompt}", call))


def _post_collection(client: httpx.Client, folder: Path) -> None:
    collection = json.loads((folder / "points.geojson").read_bytes())
    for first in range(0, len(collection["features"]), MAX_NAMES):
        features = collection["features"][first : first + MAX_NAMES]
        client.post("/translate/geojson", json=collection | {"features": features})


def _post_batches(client: httpx.Client, folder: Path) -> None:
    names = read_lines(folder / "names.txt")
    for first in range(0, len(names), MAX_NAMES):
        client.post("/translate/batch", json={"names": names[first : first + MAX_NAMES]})


def _get_names(client: httpx.Client, folder: Path) -> None:
    for name in read_lines(folder / "names.txt")[-SINGLE_NAMES:]:
        client.get("/translate", params={"name": name})


def graph(bench: Bench) -> Iterator[Row]:
    towns.places(bench)
    located = f"{READ}; from yiming.formats.geometry import locate; t = read_places('places.gpkg')"
    yield task("`build`", bench.command("graph build -i places.gpkg -o graph.ttl"))
    call = "Graph.build(places_of(t), locate(t).geometries).save('links.ttl')"
    yield task("Building without Chinese", bench.python(f"{located}; {GRAPH}", call))
    name = read_lines(bench.folders[0] / "names.txt")[0]
    show = f"{GRAPH}; from yiming.graph.editing import tree_lines"
    yield task(
        "`show`",
        bench.command(f"graph show {shlex.quote(name)}"),
        bench.python(show, f"[*tree_lines(Graph.open('graph.ttl'), {name!r})]"),
    )
    query = "SELECT ?zh { [] ym:lendsSpecific [ ym:targetName ?zh ] }"
    ask = "from yiming.graph.sparql import query_graph"
    yield task(
        "`query`",
        bench.command(f"graph query '{query}'"),
        bench.python(ask, f"query_graph('graph.ttl', '{query}')"),
    )
    for suffix in (".nt", ".gpkg"):
        yield task(
            f"`export` as `{suffix}`",
            bench.command(f"graph export -o links{suffix}"),
            bench.python(GRAPH, f"Graph.open('graph.ttl').export('called{suffix}')"),
        )


def links(bench: Bench) -> Iterator[Row]:
    setup = (
        f"{READ}; from yiming.formats.geometry import locate; from yiming.graph import find_links; "
        "t = read_places('streets.gpkg'); places, shapes = places_of(t), locate(t).geometries"
    )
    for metres in (100, 0):
        for folder, size in bench.counts(*towns.ROWS):
            towns.write_places(folder / "streets.gpkg", towns.streets(size, metres))
        call = "find_links(places, shapes)"
        yield task(f"Streets of two names, {metres:,} m apart", bench.python(setup, call))


def maps(bench: Bench) -> Iterator[Row]:
    towns.translated(bench)
    for suffix in (".html", ".png", ".svg", ".pdf"):
        call = f"draw_map(read_places('translated.gpkg'), 'called{suffix}')"
        yield task(
            f"`{suffix}`",
            bench.command(f"map -i translated.gpkg -o map{suffix}"),
            bench.python(f"{READ}; from yiming import draw_map", call),
        )


def review(bench: Bench) -> Iterator[Row]:
    towns.translated(bench)
    options = "translated.gpkg --decisions imported.sqlite"
    yield task(
        "`glossary import`",
        bench.command(f"glossary import glossary.csv {options}"),
        bench.python(REVIEW, "review.import_sheet(Path('glossary.csv'), file, Path('own.sqlite'))"),
    )
    downloads = ("glossary.csv", "glossary.tbx", "queue.xlsx", "reviewed.gpkg")
    small, large = (_review_requests(folder, options, downloads) for folder in bench.folders)
    http = {name: cells("HTTP", (small[name], large[name])) for name in small}
    for name in downloads[:2]:
        call = f"review.export_glossary('own.sqlite', 'own-{name}')"
        command = bench.command(f"glossary export {options} -o out-{name}")
        yield task(
            f"`glossary export` to `{name}`", command, bench.python(REVIEW, call), http[name]
        )
    opened = "with review.open_review(file, Path('own.sqlite')) as r:"
    setup = f"{REVIEW}; from yiming.formats import write_table"
    yield task(
        "The queue to Excel",
        bench.command(f"glossary export {options} --format queue -o queue.xlsx"),
        bench.python(REVIEW, "review.export_queue(file, 'own.xlsx', 'own.sqlite')"),
        http["queue.xlsx"],
    )
    yield task("The queue from Excel", bench.command(f"glossary import queue.xlsx {options}"))
    yield task(
        "The file with its decisions",
        bench.command(f"review {options} -o reviewed.gpkg"),
        bench.python(setup, f"{opened} write_table(r.table(), 'own.gpkg')"),
        http["reviewed.gpkg"],
    )
    yield task("Starting a review", bench.python(REVIEW, f"{opened} r.queue()"), http["start"])
    yield task("The page's data", http["page"])
    setup = f"{REVIEW}; opened = review.open_review(file); r = opened.__enter__()"
    call = "r.decide(0, '试', seen=r.item(0).version)"
    yield task("A correction", bench.python(setup, call), http["correction"])
    yield task(
        "`diff`",
        bench.command("diff translated.gpkg reviewed.gpkg"),
        bench.python(REVIEW, "review.diff_files(file, review.PlaceFile(Path('reviewed.gpkg')))"),
    )


def _review_requests(folder: Path, options: str, downloads: tuple[str, ...]) -> dict[str, float]:
    with served(f"review {options}", folder) as (_, client, start_seconds):
        times = {"start": start_seconds}
        times["page"] = seconds_of(lambda: [client.get(f"/api/{x}") for x in ("queue", "map")])
        times |= {name: seconds_of(client.get, f"/api/export/{name}") for name in downloads}
        queue = client.get("/api/queue").json()
        known = {"fingerprint": queue["fingerprint"], "after": queue["revision"]}
        body = {"name_zh": "试", "seen": queue["items"][0][queue["fields"].index("version")]}
        approve = client.build_request("POST", "/api/items/0/approve", params=known, json=body)
        return times | {"correction": seconds_of(client.send, approve)}
