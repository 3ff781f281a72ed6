"""Translations that were made beforehand, and the file of sources from which to make them."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.files import is_table, located
from yiming.evaluation.localisation import is_localisation_file, read_localisation
from yiming.evaluation.rows import USUAL_NAMES
from yiming.evaluation.systems.request import Request
from yiming.evaluation.text.segments import aligned, clean_segment, spaced_once
from yiming.formats import Table, atomic_path, read_lines, read_table, write_table
from yiming.languages import is_same_variety, language_tag
from yiming.llm import Reply

_OWN_SET = ". For a test set of your own, first make a suite with `yiming curate import`"


def write_requests(requests: Sequence[Request], path: Path) -> None:
    """Write a table with ids and languages or, for any other extension, a source on each line."""
    if is_table(path):
        fields = [field for field in Request._fields if any(getattr(r, field) for r in requests)]
        write_table(
            Table.from_columns({f: [getattr(r, f) for r in requests] for f in fields}), path
        )
        return
    with atomic_path(path) as temporary:
        temporary.write_bytes("".join(f"{request.line}\n" for request in requests).encode())


def read_outputs(
    path: Path, requests: Sequence[Request], encoding: str | None = None
) -> dict[str, list[Reply]]:
    """A reply to each request, for each value of the column `system` ("" if there is none).

    Plain lines follow the order of the requests. A table's rows are matched by `id`, or else by
    `src` and `tgt_lang`, as a localisation file's entries are. A request without a row has failed.
    Rows of other pairs are passed over.
    """
    if is_localisation_file(path, encoding):
        pairs = {":".join(request.tags) for request in requests}
        lang = pairs.pop() if len(pairs) == 1 else None
        table = read_localisation(path, lang=lang, encoding=encoding, formatting=False)
    elif is_table(path):
        expected = [name for names in USUAL_NAMES.values() for name in names]
        table = read_table(path, encoding=encoding, expect=["id", *expected])
    else:
        return {"": _read_lines(path, requests, encoding)}
    answers = _answers(table, requests)
    if not any(answers.values()):
        raise InputError(
            f"no row of {path} has the id or the src of an item of the suite; "
            "translate the file that `yiming bench sources` writes, and add the column hyp"
            + _OWN_SET
        )
    missing = Reply(error=f"{path} has no row for it")
    return {
        system: [found.get(request.id, missing) for request in requests]
        for system, found in answers.items()
    }


def _read_lines(path: Path, requests: Sequence[Request], encoding: str | None) -> list[Reply]:
    sources = {"the suite's list of sources": [request.line for request in requests]}
    lines = read_lines(path, encoding)
    try:
        texts = aligned(sources | {str(path): lines})
    except InputError as error:
        raise InputError(f"{error}{'' if len(lines) == len(requests) else _OWN_SET}") from None
    return [Reply(text) for text in texts[str(path)]]


def _answers(table: Table, requests: Sequence[Request]) -> dict[str, dict[str, Reply]]:
    def texts(name: str) -> list[str]:
        column = table.column(USUAL_NAMES.get(name, [name]), required=name == "hyp")
        return table.texts(column) if column else [""] * len(table)

    by_id = {request.id: request for request in requests}
    by_source: dict[str, list[Request]] = {}
    for request in requests:
        by_source.setdefault(spaced_once(request.src), []).append(request)
    answers: dict[str, dict[str, Reply]] = {}
    seen: Counter[tuple[str, str, str]] = Counter()
    pairs = {request.tags for request in requests}
    columns = map(texts, ("system", "id", "src", "hyp", "error", "src_lang", "tgt_lang", "tgt_tag"))
    for row, (system, id_, src, hyp, error, *given) in enumerate(zip(*columns, strict=True)):
        system, id_ = system.strip(), id_.strip()
        with located(table.where(row)):
            src_tag, tgt_lang, tgt_tag = (tag.strip() and language_tag(tag) for tag in given)
            tags = src_tag, tgt_tag or tgt_lang
            if not any(_fits(tags, pair) for pair in pairs):
                continue  # A system that ran only on other pairs has not failed this one.
            found = answers.setdefault(system, {})
            # Beside a translation, a column named error is a rater's remark and no failure.
            reply = Reply(clean_segment(hyp), "" if hyp else error)
            source = spaced_once(src)
            if id_ in by_id:
                if source and source != spaced_once(by_id[id_].src):
                    raise InputError(f"{id_} has another source in the suite; translate it again")
                if id_ in found:
                    raise InputError(f"{id_} is answered twice; keep one row")
                found[id_] = reply
                continue
            matches = [r for r in by_source.get(source, ()) if _fits(("", tags[1]), r.tags)]
            matches = [request for request in matches if request.tags[1] == tags[1]] or matches
            if len({request.tags[1] for request in matches}) > 1:
                raise InputError("the suite has this source for several languages; add tgt_lang")
        # The n-th row with a source answers the n-th request for it, and those after it.
        for request in matches[seen[system, source, tags[1]] :]:
            found[request.id] = reply
        seen[system, source, tags[1]] += 1
    return answers


@cache
def _fits(given: tuple[str, str], pair: tuple[str, str]) -> bool:
    """Whether a row's languages, of which either may be blank, can be those of a request."""
    return all(not tag or is_same_variety(tag, own) for tag, own in zip(given, pair, strict=True))
