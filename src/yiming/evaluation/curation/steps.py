"""Each step of curation, from file to file."""

from collections.abc import Sequence
from pathlib import Path

from yiming.errors import InputError
from yiming.evaluation.culture import TabooLists
from yiming.evaluation.curation.assigning import assign_raters, assign_translators
from yiming.evaluation.curation.cleaning import Cleaning, CleaningCounts
from yiming.evaluation.curation.collecting import RATING_SCALE, CollectedWork, collect
from yiming.evaluation.curation.corpus import items_of, read_corpus, read_corpus_parts
from yiming.evaluation.curation.importing import import_items
from yiming.evaluation.curation.perturbing import perturb_items
from yiming.evaluation.curation.sets import save_items
from yiming.evaluation.curation.sheets import KEY, SheetKey, write_sheets
from yiming.evaluation.mos.scale import Scale
from yiming.evaluation.robustness import PERTURBATIONS
from yiming.evaluation.suites.suite import SuiteItem
from yiming.evaluation.text.terminology import TermBase
from yiming.formats import check_distinct, check_table_output, read_lines, write_parts, write_table
from yiming.formats.files import is_stream
from yiming.parallel import Job


def import_files(
    inputs: str | Path | Sequence[str | Path],
    output: str | Path,
    *,
    lang: str | None = None,
    name: str | None = None,
    task: str | None = None,
    scenario: str = "",
    replace: bool = False,
    encoding: str | None = None,
) -> int:
    """Write the inputs' items to a table, or as a set of a suite (.toml). Returns how many.

    >>> count = import_files("examples/shop/de.po", "shop/suite.toml")
    """
    paths, output = _paths(inputs), Path(output)
    if not paths:
        raise InputError("there is no file to import; give one")
    _check_items_output(output, paths)
    items = import_items(paths, lang=lang, scenario=scenario, encoding=encoding)
    name = name or paths[0].name.partition(".")[0].replace(" ", "-")
    return save_items(items, output, name=name, task=task, replace=replace)


def clean_file(
    source: str | Path,
    output: str | Path,
    removed: str | Path | None = None,
    *,
    lang: str | None = None,
    embeddings: bool | None = None,
    taboo_lists: Sequence[str | Path] = (),
    encoding: str | None = None,
) -> CleaningCounts:
    """Write the rows that pass to `output`, and the others to `removed` (see `removed_path`).

    >>> counts = clean_file("examples/shop/raw.csv", "clean.csv", lang="en-de", embeddings=False)
    """
    source, output = Path(source), Path(output)
    removed = Path(removed) if removed else removed_path(output)
    check_distinct(output, removed)
    check_table_output(output, inputs=[source])
    check_table_output(removed, inputs=[source])
    taboo = TabooLists(_paths(taboo_lists))
    tables = read_corpus_parts(source, lang, encoding)
    check_table_output(output, tables.rows)
    with Job(output) as job:
        cleaning = Cleaning(tables, job, lang, embeddings, taboo)
        write_parts(cleaning.removed(), removed)
        write_parts(cleaning.kept(), output)
    return cleaning.counts


def removed_path(output: Path) -> Path:
    """The usual side file: rows.removed.csv for rows.csv."""
    if is_stream(output):
        raise InputError("the output is a stream; name a file for removed rows with --removed")
    plain = Path(output.name.removesuffix(".gz"))
    return output.with_name(f"{plain.stem}.removed{output.name.removeprefix(plain.stem)}")


def perturb_file(
    source: str | Path,
    output: str | Path,
    *,
    lang: str | None = None,
    kinds: Sequence[str] = PERTURBATIONS,
    seed: int = 0,
    glossary: str | Path | None = None,
    name: str = "robustness",
    replace: bool = False,
    encoding: str | None = None,
) -> int:
    """Write a robustness set, to a table or a suite. Returns how many items it has.

    >>> count = perturb_file("examples/shop/raw.csv", "noisy.csv", lang="en-de")
    """
    source, output = Path(source), Path(output)
    _check_items_output(output, [source, glossary])
    items = _items(source, glossary, lang, encoding)
    noisy = perturb_items(items, _names(kinds), seed)
    return save_items(noisy, output, name=name, task="robustness", replace=replace)


def assign_file(
    source: str | Path,
    folder: str | Path,
    *,
    translators: Sequence[str] = (),
    raters: Sequence[str] = (),
    outputs: Sequence[str | Path] = (),
    per_item: int = 2,
    glossary: str | Path | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> SheetKey:
    """Make a folder with a spreadsheet for each translator, or for each rater.

    >>> rows = "examples/shop/raw.csv"
    >>> assigned = assign_file(rows, "sheets", translators=["t1", "t2"], lang="en-de")
    """
    translators, raters = _names(translators), _names(raters)
    if bool(translators) == bool(raters) or (outputs and not raters):
        raise InputError("give either --translators, or --raters with any --hyp files")
    items = _items(Path(source), glossary, lang, encoding)
    if translators:
        key = assign_translators(items, translators)
    else:
        lines = {str(path): read_lines(path, encoding) for path in _paths(outputs)}
        key = assign_raters(items, raters, outputs=lines, per_item=per_item, seed=seed)
    write_sheets(key, Path(folder))
    return key


def agree_file(
    source: str | Path,
    output: str | Path | None = None,
    *,
    scale: Scale | str = RATING_SCALE,
    encoding: str | None = None,
) -> CollectedWork:
    """Collect a folder of sheets or a table of single ratings; write the result to `output`.

    >>> agree_file("examples/shop/ratings.csv").systems[0].name
    'new'
    """
    source, scale = Path(source), Scale.parse(scale) if isinstance(scale, str) else scale
    if output:
        check_table_output(output, inputs=[source, *source.glob("sheets/*"), source / KEY])
    table, findings = collect(source, scale=scale, encoding=encoding)
    if output:
        write_table(table, output)
    return findings


def _check_items_output(output: Path, inputs: Sequence[str | Path | None]) -> None:
    if output.suffix.lower() != ".toml":  # A suite gains a set, and its folder may be new.
        check_table_output(output, inputs=inputs)


def _paths(given: str | Path | Sequence[str | Path]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | Path) else [Path(path) for path in given]


def _names(given: Sequence[str]) -> Sequence[str]:
    """A list of names, which may be given as one text with commas."""
    parts = given.split(",") if isinstance(given, str) else given
    return [part.strip() for part in parts if part.strip()]


def _items(
    source: Path, glossary: str | Path | None, lang: str | None, encoding: str | None
) -> list[SuiteItem]:
    """A table's items, each with the glossary's terms that its source holds."""
    items = items_of(read_corpus(source, lang, encoding), lang)
    if glossary is None:
        return items
    base = TermBase.read(Path(glossary), encoding=encoding)
    terms = (base.terms_in(item.src, item.src_code, item.tgt_code) | item.terms for item in items)
    return [item.model_copy(update={"terms": own}) for item, own in zip(items, terms, strict=True)]
