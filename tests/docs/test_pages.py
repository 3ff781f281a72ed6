"""Every command and Python block of the docs runs, in order, beside a copy of examples/.

A block that needs what a test cannot have, such as a cluster, follows a line
`<!-- needs: what -->`. It is not run, and neither is one that reads the public DATA; their
`yiming` commands are still checked for unknown options.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest
from typer.main import get_command

from yiming.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- needs: [^\n]+ -->\n+)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNS = re.compile(r"(yiming|echo|printf|cat|cp|head|curl '?http://127\.0\.0\.1)\b")
"""What a block may start. Any other program, such as ray, needs a comment to skip its block."""
SETS_UP = re.compile(r"(pip|make) ")
SERVES = re.compile(r"yiming (serve|review(?!.* -o ))")


class Block(NamedTuple):
    language: str
    text: str
    runs: bool


def blocks_of(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [Block(kind, text, not needs and "DATA" not in text) for needs, kind, text in found]


def commands_of(block):
    """Each command of a block, with the lines that it is shown to print."""
    commands = []
    for line in block.text.replace("\\\n", " ").splitlines():
        if block.language != "console" or line.startswith("$ "):
            commands.append((line.removeprefix("$ "), []))
        elif line.strip():
            commands[-1][1].append(line)
    return commands


def run_shell(command, shown, folder, environment, servers):
    assert RUNS.match(command), command
    options = {"cwd": folder, "env": environment, "encoding": "utf-8", "stdout": subprocess.PIPE}
    options["stdin"] = subprocess.DEVNULL
    if SERVES.match(command):
        arguments = shlex.split(command, comments=True)
        server = servers.enter_context(subprocess.Popen(arguments, **options))
        servers.callback(server.terminate)
        assert server.stdout.readline().startswith("http://127.0.0.1:"), command
        return
    done = subprocess.run(["bash", "-c", command], stderr=subprocess.STDOUT, check=False, **options)
    # A gate that fails is shown with a comment that gives its status.
    status = re.search(r"# exits? (?:with )?(\d)", command)
    assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
    printed = " ".join(done.stdout.split())
    for piece in (piece for line in shown for piece in line.split("...")):
        assert " ".join(piece.split()) in printed, f"{command}\n{done.stdout}"


def run_python(text, folder, environment):
    (folder / "block.txt").write_text(text, encoding="utf-8")
    how = ["-m", "doctest", "-o", "ELLIPSIS"] if text.startswith(">>>") else []
    command = [sys.executable, *how, "block.txt"]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_runs(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "BROWSER": "true", "COLUMNS": "120"}
    with ExitStack() as servers:
        for block in blocks_of(page):
            assert block.language, f"this block does not say its language:\n{block.text}"
            if block.runs and block.language == "python":
                run_python(block.text, tmp_path, environment)
            elif block.runs and block.language in ("sh", "console"):
                for command, shown in commands_of(block):
                    if not SETS_UP.match(command):
                        run_shell(command, shown, tmp_path, environment, servers)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_only_commands_and_options_that_exist(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    for line in re.findall(r"(?:^|`|\$ |\| )yiming ([a-z][^`\n|#]*)", text, re.MULTILINE):
        command, words = get_command(app), line.split()
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        used = {word.partition("=")[0] for word in words if re.match("--?[a-z]", word)}
        assert used <= known | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"
