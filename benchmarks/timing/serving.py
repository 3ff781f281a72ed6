"""`yiming serve` under load: single names, each with a specific that it has not seen."""

import asyncio
import json
import random
import re
import statistics
import time
from collections.abc import Iterator

from timing import towns
from timing.bench import Bench, Row, served, task
from yiming.formats import read_lines

SECONDS_BY_CLIENTS = {1: 2, 32: 8}


def serve(bench: Bench) -> Iterator[Row]:
    towns.places(bench)
    folder = bench.folders[-1]
    bodies = _new_names(read_lines(folder / "names.txt"))
    with served("serve", folder) as server:
        for clients, seconds in SECONDS_BY_CLIENTS.items():
            seconds *= max(bench.scale, 0.25)
            times = asyncio.run(_load(server.client.base_url.port, bodies, clients, seconds))
            percentiles = statistics.quantiles(times, n=100, method="inclusive")
            figures = {
                "Requests a second": round(len(times) / seconds),
                "Median, ms": percentiles[49] * 1000,
                "99th percentile, ms": percentiles[98] * 1000,
            }
            yield task(f"{clients} at a time, for {seconds:g} s", figures)


def _new_names(names: list[str]) -> Iterator[bytes]:
    """Halves of three words, recombined: real specifics would run out."""
    words = sorted({word for name in names for word in re.findall("[A-Z][a-z]{5,}", name)})
    chance, seen = random.Random(0), set()
    while True:
        first, middle, last = chance.sample(words, 3)
        if (specific := first[:3] + middle[3:5] + last[-3:]) not in seen:
            seen.add(specific)
            yield json.dumps({"name": f"{specific} Creek", "country": "US"}).encode()


async def _load(port: int, bodies: Iterator[bytes], clients: int, seconds: float) -> list[float]:
    until = time.perf_counter() + seconds
    runs = await asyncio.gather(*(_client(port, bodies, until) for _ in range(clients)))
    return [each for times in runs for each in times]


async def _client(port: int, bodies: Iterator[bytes], until: float) -> list[float]:
    """Each request's seconds. Bare HTTP leaves the processor to the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = b"POST /translate HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    times = []
    while (started := time.perf_counter()) < until:
        body = next(bodies)
        writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
        reply = await reader.readuntil(b"\r\n\r\n")
        (length,) = re.findall(rb"content-length: (\d+)", reply)
        answer = json.loads(await reader.readexactly(int(length)))
        times.append(time.perf_counter() - started)
        if answer.get("name") != json.loads(body)["name"] or not answer["name_zh"]:
            raise SystemExit(f"{body.decode()} was answered with {answer}")
    writer.close()
    return times
