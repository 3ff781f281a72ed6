"""ICU MessageFormat messages that choose among forms: `{n, plural, one {…} other {…}}`."""

import re
from dataclasses import dataclass, field

from yiming.evaluation.critical.findings import CriticalFinding, CriticalKind, Span, blanked
from yiming.evaluation.text.words import quoted

_CHOICE = re.compile(r"\{\s*(\w+)\s*,\s*(plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?")
_SIMPLE = re.compile(r"\{\s*(\w+)\s*(?:,\s*\w+\s*(?:,[^{}]*)?)?\}")
_SELECTOR = re.compile(r"\s*(=?[\w.-]+)\s*\{")
_CLOSING = re.compile(r"\s*\}")
# An apostrophe before a brace quotes the text up to the next apostrophe, or else to the end.
_SPECIAL = re.compile(r"''|'[{}][^']*'?|[{}#]")
_PLURAL_SELECTOR = re.compile(r"zero|one|two|few|many|other|=\d+(?:\.\d+)?")
_DEEPEST_NESTING = 20


class _MalformedError(Exception):
    def __init__(self, problem: str, position: int) -> None:
        super().__init__(problem)
        self.position = position


@dataclass
class _Message:
    """A parsed message."""

    text: str
    arguments: dict[str, Span] = field(default_factory=dict)
    cases: dict[tuple[str, str], Span] = field(default_factory=dict)
    """The argument and the selector of each case of a `select`."""
    shown: set[str] = field(default_factory=set)
    """The arguments whose values the `other` forms show."""
    syntax: list[Span] = field(default_factory=list)
    """Everything but the plain text of the `other` forms."""

    def parse(self) -> "_Message":
        end = self._body(0, counted="", is_other=True, depth=0)
        if end < len(self.text):
            raise _MalformedError("a closing brace has no opening one", end)
        return self

    def _body(self, position: int, counted: str, is_other: bool, depth: int) -> int:
        """Read text and arguments, and return the position of the brace that ends them."""
        while special := _SPECIAL.search(self.text, position):
            start, position = special.span()
            if special[0] == "}":
                return start
            if special[0] == "#" and counted:
                self._show(counted, special.span(), is_other)
            elif special[0] == "{":
                if choice := _CHOICE.match(self.text, start):
                    position = self._choice(choice, counted, is_other, depth + 1)
                elif simple := _SIMPLE.match(self.text, start):
                    self._show(simple[1], simple.span(), is_other)
                    position = simple.end()
                else:
                    raise _MalformedError("an argument is malformed", start)
        return len(self.text)

    def _show(self, name: str, span: Span, is_other: bool) -> None:
        self.arguments.setdefault(name, span)
        self.syntax.append(span)
        if is_other:
            self.shown.add(name)

    def _choice(self, head: re.Match[str], counted: str, is_other: bool, depth: int) -> int:
        name, is_select = head[1], head[2] == "select"
        if depth > _DEEPEST_NESTING:
            raise _MalformedError("the arguments are nested too deeply", head.start())
        self.arguments.setdefault(name, head.span())
        position, other = head.end(), None
        while selector := _SELECTOR.match(self.text, position):
            key = selector[1]
            if is_select:
                self.cases[name, key] = selector.span(1)
            elif not _PLURAL_SELECTOR.fullmatch(key):
                raise _MalformedError(f"{quoted(key)} is no plural category", selector.start(1))
            inner = counted if is_select else name
            end = self._body(selector.end(), inner, is_other and key == "other", depth)
            other = (selector.end(), end) if key == "other" else other
            position = end + 1
        closing = _CLOSING.match(self.text, position) if position <= len(self.text) else None
        if closing is None:
            raise _MalformedError("a brace is not closed", head.start())
        if other is None:
            raise _MalformedError("the form “other” is missing", head.start())
        self.syntax += [(head.start(), other[0]), (other[1], closing.end())]
        return closing.end()


def compare_messages(src: str, hyp: str) -> tuple[list[CriticalFinding], str, str] | None:
    """The faults of a message's translation, and both texts reduced to their `other` forms.

    None if the source is no such message. Languages differ in their plural categories, and a form
    for one number need not show it, so only the `other` forms must show the same arguments.
    """
    if "{" not in src or not (head := _CHOICE.search(src)):
        return None
    try:
        source = _Message(src).parse()
    except _MalformedError:
        return None
    kind = CriticalKind.PLACEHOLDER
    try:
        translation = _Message(hyp).parse()
    except _MalformedError as error:
        span = (error.position, min(len(hyp), error.position + 12))
        reason = f"the ICU message is broken: {error}"
        return [CriticalFinding(kind, reason, head.span(), span)], "", ""
    findings = [
        CriticalFinding(kind, f"the argument {quoted(name)} is missing", span)
        for name, span in source.arguments.items()
        if name in source.shown and name not in translation.shown
    ]
    findings += [
        CriticalFinding(kind, f"the argument {quoted(name)} is not in the source", None, span)
        for name, span in translation.arguments.items()
        if name not in source.arguments
    ]
    findings += [
        CriticalFinding(kind, f"the case {quoted(case[1])} is not in the source", None, span)
        for case, span in translation.cases.items()
        if case not in source.cases and case[0] in source.arguments
    ]
    return findings, blanked(src, source.syntax), blanked(hyp, translation.syntax)
