"""Results for continuous integration: JUnit XML, and a Markdown summary for a job or a review."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from yiming.evaluation.bench.results import BenchResults
from yiming.evaluation.report.headline import headline
from yiming.evaluation.report.terminal import leaderboard, printable

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~#$!]")
# A forge would turn these into a mention or a link; a word joiner shows nothing and prevents it.
_LINK_START = re.compile(r"(?<!\w)@|:(?=//)|(?<=www)(?=\.)")


def junit_xml(results: BenchResults) -> str:
    """A test suite for each gated system, with a test case for each of its rules."""
    root = ElementTree.Element("testsuites", name=printable(results.suite))
    for system in dict.fromkeys(check.system for check in results.gate):
        suite = ElementTree.SubElement(root, "testsuite", name=printable(system))
        for check in results.gate:
            if check.system == system:
                names = {"classname": printable(system), "name": printable(check.rule)}
                case = ElementTree.SubElement(suite, "testcase", names)
                outcome = ElementTree.SubElement(case, "system-out" if check.passed else "failure")
                outcome.text = printable(check.found)
                if not check.passed:
                    outcome.set("message", outcome.text)
    if not results.gate:
        suite = ElementTree.SubElement(root, "testsuite", name="gate")
        case = ElementTree.SubElement(suite, "testcase", classname="gate", name="release gate")
        ElementTree.SubElement(case, "skipped", message="the run has no rule")
    for element in (root, *root):
        for total, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
        element.set("errors", "0")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def markdown_summary(results: BenchResults) -> str:
    """The headline, the gate with its failures first, the leaderboard and the notes."""
    outcome = f": release gate {'passed' if results.passed else 'failed'}" if results.gate else ""
    parts = [f"## {_text(results.suite)}{outcome}", " ".join(map(_text, headline(results)))]
    if results.gate:
        checks = sorted(results.gate, key=lambda check: check.passed)
        rows = [["✅ pass" if c.passed else "❌ fail", c.system, c.rule, c.found] for c in checks]
        parts.append(_table([["Result", "System", "Rule", "Found"], *rows]))
    parts += [_table(leaderboard(results)), "\n".join(f"- {_text(n)}" for n in results.notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = [list(map(_text, row)) for row in rows]
    lines.insert(1, ["---"] * len(rows[0]))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return _LINK_START.sub("\\g<0>\u2060", _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(text)))
