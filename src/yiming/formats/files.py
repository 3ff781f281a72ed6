"""Bytes and text from a file, and output that appears whole or not at all."""

import codecs
import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from yiming.errors import InputError

STANDARD_STREAM = "-"
MAX_BYTES = 1024**3
"""The most that an input may hold, after unpacking, if all of it is kept in memory."""
MAX_BYTES_IN_PARTS = 32 * 1024**3
BLOCK_BYTES = 1024**2

AnyPath = str | os.PathLike[str]


def display_name(path: AnyPath) -> str:
    """What messages call an input."""
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def check_size(size: int, name: str, most_bytes: int = MAX_BYTES) -> None:
    if size > most_bytes:
        raise InputError(f"{name} holds more than {most_bytes / 1024**3:g} GB; split it into parts")


def check_input(path: AnyPath, most_bytes: int = MAX_BYTES) -> None:
    """Refuse a file that is absent, unreadable or too large."""
    if str(path) == STANDARD_STREAM:
        return
    file = Path(path)
    if not file.exists():
        raise InputError(f"{path} does not exist; check the path")
    if file.is_dir():
        raise InputError(f"{path} is a folder; name a file in it")
    if not os.access(file, os.R_OK):
        raise InputError(f"{path} is not readable; check its permissions")
    check_size(file.stat().st_size, str(path), most_bytes)


def damaged(name: AnyPath, kind: str, error: object) -> InputError:
    """The error for a file that its format's library rejects."""
    reason = str(error).strip().partition("\n")[0]
    return InputError(
        f"{name} is truncated or is not {kind} ({reason}); download or export it again"
    )


def blocks_of(path: AnyPath, most_bytes: int = MAX_BYTES) -> Iterator[bytes]:
    """The content of a file or of standard input ("-"), unpacked if its name ends in .gz."""
    check_input(path, most_bytes)
    size = 0
    try:
        with _opened(path) as file:
            while block := file.read(BLOCK_BYTES):
                size += len(block)
                check_size(size, display_name(path), most_bytes)
                yield block
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise damaged(path, "a gzip file", error) from None


def is_gzipped(path: AnyPath) -> bool:
    return str(path).lower().endswith(".gz")


def _opened(path: AnyPath) -> AbstractContextManager[Any]:
    if str(path) == STANDARD_STREAM:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if is_gzipped(path) else Path(path).open("rb")


def read_bytes(path: AnyPath) -> bytes:
    return b"".join(blocks_of(path))


def wrong_encoding(where: str, encoding: str | None) -> InputError:
    return InputError(
        f"{where}: not {encoding or 'UTF-8'} text; "
        "name its encoding with --encoding, such as gbk, cp1252 or utf-16"
    )


def decoded(blocks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[str]:
    """Text without its byte-order mark. Nothing is guessed: the default is UTF-8."""
    line, mark = 1, "\ufeff"
    try:
        b" ".decode(encoding or "utf-8", "ignore")  # Refuses codecs that are not for text.
        for text in codecs.iterdecode(blocks, encoding or "utf-8"):
            if "\0" in text:
                raise wrong_encoding(name, encoding)
            yield text.removeprefix(mark)
            line, mark = line + text.count("\n"), ""
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown; try gbk, cp1252 or utf-16") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise wrong_encoding(f"{name}, line {line}", encoding) from None


def decode(data: bytes, name: str, encoding: str | None) -> str:
    return "".join(decoded([data], name, encoding))


def read_text(path: AnyPath, encoding: str | None = None) -> str:
    """The text of a file or of standard input ("-")."""
    return "".join(decoded(blocks_of(path), display_name(path), encoding))


def split_lines(text: str) -> list[str]:
    """Lines end at LF or CRLF (CR in a file that has no LF), never at U+2028 and the like."""
    lines = text.replace("\r\n", "\n").split("\n" if "\n" in text else "\r")
    return lines if lines[-1] else lines[:-1]


def read_lines(path: AnyPath, encoding: str | None = None) -> list[str]:
    """The lines of a file or of standard input ("-"), empty ones too, without their endings."""
    return split_lines(read_text(path, encoding))


def is_stream(path: AnyPath) -> bool:
    file = Path(path)
    return str(path) == STANDARD_STREAM or file.is_char_device() or file.is_fifo()


def check_output(path: AnyPath) -> None:
    """Refuse a path that cannot be written, before the work that would fill it."""
    try:
        if is_stream(path):
            return
        file = Path(path).resolve()
        if file.is_dir():
            raise InputError(f"cannot write {path}: it is a folder; name a file")
        if not file.parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist; create it first")
        if not os.access(file.parent, os.W_OK) or (file.exists() and not os.access(file, os.W_OK)):
            raise InputError(f"cannot write {path}: permission denied; choose another place")
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: AnyPath, error: OSError) -> InputError:
    return InputError(
        f"cannot write {path}: {error.strerror or error}; "
        "close it in other programs, free some space or choose another place"
    )


@contextmanager
def atomic_path(path: AnyPath) -> Iterator[Path]:
    """Yield a path to write in place of `path`, which it replaces when the block ends well.

    The yielded path has the same name and does not exist yet. Files written beside it, such as
    a shapefile's parts, are moved too. "-" is standard output.
    """
    check_output(path)
    stream = is_stream(path)
    target = Path(path).resolve()
    try:
        with tempfile.TemporaryDirectory(
            prefix=_draft_prefix(target), dir=None if stream else target.parent
        ) as folder:
            temporary = Path(folder, Path(path).name)
            yield temporary
            if stream:
                _pour(temporary, path)
            else:
                _publish(temporary, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, error) from None


def _draft_prefix(target: Path) -> str:
    return f".yiming-{zlib.crc32(os.fsencode(target.name)):08x}-"


def remove_drafts(path: AnyPath) -> None:
    """Delete what a process that was killed while it wrote `path` has left beside it."""
    target = Path(path).resolve()
    for folder in target.parent.glob(f"{_draft_prefix(target)}*"):
        shutil.rmtree(folder, ignore_errors=True)


def _pour(temporary: Path, path: AnyPath) -> None:
    sys.stdout.flush()
    standard = str(path) == STANDARD_STREAM
    with (
        temporary.open("rb") as written,
        nullcontext(sys.stdout.buffer) if standard else Path(path).open("wb") as stream,
    ):
        shutil.copyfileobj(written, stream)
        stream.flush()


def _publish(temporary: Path, target: Path) -> None:
    """Move every written file into place, once all are on disk; the named one goes last."""
    parts = [file for file in temporary.parent.iterdir() if file != temporary]
    moves = [(part, target.with_name(part.name)) for part in parts] + [(temporary, target)]
    for new, old in moves:
        with new.open("rb+") as file:
            os.fsync(file.fileno())
        if old.exists():
            check_output(old)
            shutil.copymode(old, new)
    for new, old in moves:
        new.replace(old)
