import csv
import json
import random
import subprocess
import sys
import time

import psutil
import pytest

from yiming.decisions import identity
from yiming.evaluation import row_files
from yiming.formats import reading
from yiming.graph import features
from yiming.parallel import Needs
from yiming.spatial import nearby
from yiming.translator import batches

KINDS = [("Lake {}", "lake"), ("{} Creek", "stream"), ("{} Park", "park"), ("{}", "town")]
SENTENCES = [
    ("The jacket in size {} is waterproof.", "Die Jacke in Größe {} ist wasserdicht."),
    ("Your parcel {} will arrive on Tuesday.", "Ihr Paket {} kommt am Dienstag an."),
    ("We have sold {} of these lamps today.", "We have sold {} of these lamps today."),
    ("Write to jo@example.org about order {}.", "Schreib an jo@example.org zu Bestellung {}."),
    ("This cable of {} metres is too short for my desk, so I will send it back.", "Ja."),
]
IN_SMALL_BATCHES = """
from yiming.cli import main
from yiming.evaluation import row_files
from yiming.formats import reading
from yiming.translator import batches

reading.PART_ROWS = {part}
for sizes in (batches.BATCH_ROWS, row_files.BATCH_ROWS):
    sizes.update(dict.fromkeys(sizes, {batch}))
main()
"""


@pytest.fixture
def shrink(monkeypatch):
    """From this call on, a few rows make a part, a bucket and a batch, all in this process."""

    def apply(part=7, batch=5):
        monkeypatch.setenv("OMP_NUM_THREADS", "1")
        monkeypatch.setattr(reading, "PART_ROWS", part)
        monkeypatch.setattr(nearby, "_QUERIES_AT_ONCE", part)
        monkeypatch.setattr(identity, "_ROWS_AT_ONCE", part)
        for module in (features, batches):
            monkeypatch.setattr(module, "ROWS_AT_ONCE", 2 * part)
        for needs in Needs:
            monkeypatch.setitem(batches.BATCH_ROWS, needs, batch)
            monkeypatch.setitem(row_files.BATCH_ROWS, needs, batch)

    return apply


@pytest.fixture
def started():
    """Start the real command, with small parts and batches; it is killed after the test."""
    processes = []

    def start(*arguments, part=1000, batch=50, **options):
        code = IN_SMALL_BATCHES.format(part=part, batch=batch)
        command = [sys.executable, "-c", code, *map(str, arguments)]
        processes.append(psutil.Popen(command, stderr=subprocess.PIPE, text=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            if process.poll() is None:
                process.kill()


@pytest.fixture
def wait_for_batches():
    def wait(process, output, count):
        while len(list(output.parent.glob(f"{output.name}.yiming-resume/*.arrow"))) < count:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)

    return wait


@pytest.fixture(scope="session")
def save_map():
    """Write a shuffled map in which a lake names a park, and the park a road."""

    def save(path, origins, seed=0):
        chance, rows = random.Random(seed), []
        for _ in range(origins):
            word = "".join(chance.choice("bdklmrst") + chance.choice("aeo") for _ in range(3))
            pattern, kind = chance.choice(KINDS)
            name, lat, lon = pattern.format(word.title()), chance.random(), chance.random()
            own = "某某" + word[:1].translate({98: "甲", 100: "乙"}) if word[0] in "bd" else ""
            family = [(name, kind, own), (f"{name} State Park", "park", "")]
            family += [(f"{name} State Park Road", "road", ""), ("Park Road", "road", "")]
            family += [(name.replace("k", "ck", 1) + "s", kind, own)]
            for step, row in enumerate(family[: chance.randint(1, 5)]):
                rows.append([*row, "US", round(30 + lat + step / 900, 5), round(lon - 84, 5)])
        rows += [["", "", "", "", 30, -84], ["Lost Lake", "lake", "", "US", "", ""]]
        chance.shuffle(rows)
        with path.open("w", encoding="utf-8", newline="") as file:
            header = ["name", "category", "name:zh", "country", "lat", "lon"]
            csv.writer(file).writerows([header, *rows])
        return path

    return save


@pytest.fixture(scope="session")
def save_rows():
    """Write English and German sentences, some faulty and some repeated."""

    def save(path, count, column="hyp"):
        chance = random.Random(0)
        with path.open("w", encoding="utf-8") as file:
            for _ in range(count):
                number, ending = chance.randrange(1, count // 2), chance.choice(["", "", "!"])
                src, hyp = (text.format(number) + ending for text in chance.choice(SENTENCES))
                row = {"src": src, column: hyp, "src_lang": "en", "tgt_lang": "de"}
                print(json.dumps(row), file=file)
        return path

    return save
