"""The one way to write a file or a folder: as a draft beside it, which is moved when complete.

A command calls `check_output` with its inputs before it starts its work, and then writes through
`atomic_path`, `write_text` or `atomic_folder`. A failed or killed run leaves the old output.
"""

import filecmp
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from yiming.errors import InputError
from yiming.formats import locks
from yiming.formats.files import STANDARD_STREAM, AnyPath, is_stream

Inputs = Iterable[AnyPath | None]
"""What a command reads. None, for an option that was not given, and "-" are passed over."""

_SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


def check_output(path: AnyPath, inputs: Inputs = ()) -> None:
    """Refuse a file that cannot be written or is one of `inputs`, before the work that fills it.

    A command that is documented to run in place leaves that one input out of `inputs`.
    """
    with _reporting_failure(path):
        if is_stream(path):
            return
        file = Path(path).resolve()
        if file.is_dir():
            raise InputError(f"cannot write {path}: it is a folder; name a file")
        if not file.parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist; create it first")
        _check_permission(path, file.parent, file)
        _check_not_read(path, inputs)


def check_output_folder(path: AnyPath, inputs: Inputs = (), names: Iterable[str] = ()) -> None:
    """`check_output` for a folder, which need not exist, and the files `names` that go in it."""
    inputs = list(inputs)
    with _reporting_failure(path):
        nearest = _nearest_existing(Path(path).resolve())
        if not nearest.is_dir():
            raise InputError(f"cannot write {path}: {nearest.name} is a file; name a folder")
        _check_permission(path, nearest)
        for name in names:
            if (file := Path(path, name)).exists():
                check_output(file, inputs)


def check_distinct(*outputs: AnyPath | None) -> None:
    """Refuse two outputs of one command that are the same file."""
    seen: set[Path] = set()
    for path in outputs:
        if path is not None and not is_stream(path):
            if (file := Path(path).resolve()) in seen:
                raise InputError(f"{path} is named for two outputs; give each its own file")
            seen.add(file)


def is_same_file(one: AnyPath, other: AnyPath) -> bool:
    """Whether both exist and are one file, through whatever links or letter case."""
    try:
        return STANDARD_STREAM not in (str(one), str(other)) and Path(one).samefile(other)
    except (OSError, ValueError):
        return False


def _check_permission(path: AnyPath, *needed: Path) -> None:
    if any(each.exists() and not os.access(each, os.W_OK) for each in needed):
        raise InputError(f"cannot write {path}: permission denied; choose another place")


def _check_not_read(path: AnyPath, inputs: Inputs) -> None:
    written = _with_parts(path)
    for source in filter(None, inputs):
        if any(is_same_file(new, old) for old in _with_parts(source) for new in written):
            raise InputError(
                f"cannot write {path}: that would replace {source}, which this command reads; "
                "name another output"
            )


def _with_parts(path: AnyPath) -> list[AnyPath]:
    """A file, and the other parts of it if it is a shapefile."""
    if Path(path).suffix.lower() != ".shp":
        return [path]
    suffixes = (*_SHAPEFILE_PARTS, *map(str.upper, _SHAPEFILE_PARTS))
    return [path, *(Path(path).with_suffix(suffix) for suffix in suffixes)]


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


@contextmanager
def _reporting_failure(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(path, error.strerror or error) from None


def unwritable(path: AnyPath, reason: object) -> InputError:
    """The error for a write that failed, as on a full disk."""
    return InputError(
        f"cannot write {path}: {reason}; "
        "close it in other programs, free some space or choose another place"
    )


def write_text(path: AnyPath, text: str, inputs: Inputs = ()) -> None:
    """Publish `text` as UTF-8, with its line endings as they are. "-" is standard output."""
    with atomic_path(path, inputs) as draft:
        draft.write_bytes(text.encode())


@contextmanager
def atomic_path(
    path: AnyPath, inputs: Inputs = (), *, obsolete: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield a path to write in place of `path`, which it replaces when the block ends well.

    The draft has the same name and does not exist yet. Files written beside it, such as a
    shapefile's parts, are moved too, and the `obsolete` ones that none replaces are deleted.
    "-" is standard output. If a library can fail in silence, verify the draft inside the block.
    """
    inputs = list(inputs)
    check_output(path, inputs)
    target = Path(path).resolve()
    stream = is_stream(path)
    with _reporting_failure(path), _drafting(target, None if stream else target.parent) as folder:
        draft = folder / Path(path).name
        yield draft
        if stream:
            _copy_to_stream(draft, path)
        else:
            parts = [file for file in sorted(folder.iterdir()) if file != draft]
            moves = {target.with_name(part.name): part for part in parts} | {target: draft}
            deleted = [file for file in obsolete if file not in moves]
            # No system moves several files at once. Unless the main one stays the same, it goes
            # first and comes back last, so that a kill cannot leave old and new parts to be read.
            if parts and target.exists() and not filecmp.cmp(draft, target, shallow=False):
                deleted.insert(0, target)
            _move_into_place(moves, folder.parent, inputs, deleted)


@contextmanager
def atomic_folder(path: AnyPath, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files appear in `path` together when the block ends well.

    `path` is made if it is absent. If it exists, the files in it that are not written stay.
    """
    inputs = list(inputs)
    check_output_folder(path)
    target = Path(path).resolve()
    with _reporting_failure(path), _drafting(target, _nearest_existing(target)) as folder:
        yield folder
        drafts = [file for file in sorted(folder.rglob("*")) if file.is_file()]
        if not target.exists():
            for draft in drafts:
                _flush(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # Another run has made the folder; its files are replaced.
                folder.rename(target)
                return
        moves = {target / draft.relative_to(folder): draft for draft in drafts}
        for file in moves:
            file.parent.mkdir(parents=True, exist_ok=True)
        _move_into_place(moves, folder.parent, inputs)


@contextmanager
def _drafting(target: Path, parent: Path | None) -> Iterator[Path]:
    """Yield a new folder for the drafts of `target`, and delete those that killed runs left."""
    prefix = f".yiming-{zlib.crc32(os.fsencode(target.name)):08x}-"
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name:
        workspace = Path(name)
        with locks.claim(workspace):
            (drafts := workspace / "new").mkdir()
            # A workspace has no drafts folder until its run has claimed it.
            for other in workspace.parent.glob(f"{prefix}*/new") if parent else ():
                if other != drafts and locks.is_abandoned(other.parent):
                    shutil.rmtree(other.parent, ignore_errors=True)
            yield drafts


def _copy_to_stream(draft: Path, path: AnyPath) -> None:
    sys.stdout.flush()
    standard = str(path) == STANDARD_STREAM
    with (
        draft.open("rb") as written,
        nullcontext(sys.stdout.buffer) if standard else Path(path).open("wb") as stream,
    ):
        shutil.copyfileobj(written, stream)
        stream.flush()


def _flush(file: Path) -> None:
    """Have the file on the disk. Some file systems report a lack of space only now."""
    with file.open("rb+") as stream:
        os.fsync(stream.fileno())


def _move_into_place(
    moves: dict[Path, Path], workspace: Path, inputs: Inputs, deleted: Sequence[Path] = ()
) -> None:
    """Delete some files, and replace each key of `moves` by its draft. A failure undoes it all."""
    for target, draft in moves.items():
        _flush(draft)
        if target.exists():
            check_output(target, inputs)
            shutil.copymode(target, draft)
    if len(moves) == 1 and not deleted:
        [(target, draft)] = moves.items()
        draft.replace(target)
        return
    with locks.exclusively(workspace.parent):
        backups = {
            target: _backup(target, workspace / f"old-{number}")
            for number, target in enumerate({*deleted, *moves})
        }
        try:
            for file in deleted:
                file.unlink(missing_ok=True)
            for target, draft in moves.items():
                draft.replace(target)
        except BaseException:
            _restore(backups)
            raise


def _backup(file: Path, backup: Path) -> Path | None:
    if not file.exists():
        return None
    try:
        backup.hardlink_to(file)
    except OSError:  # FAT and some shares have no hard links.
        shutil.copy2(file, backup)
    return backup


def _restore(backups: dict[Path, Path | None]) -> None:
    for file, backup in backups.items():
        with suppress(OSError):
            if backup:
                backup.replace(file)
            else:
                file.unlink()
