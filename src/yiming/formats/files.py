"""Bytes and text from a file or from standard input, and what tells one file from another."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path, PurePath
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


def starts_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(signature)) == signature


def wrong_encoding(where: str, encoding: str | None) -> InputError:
    return InputError(
        f"{where}: not {encoding or 'UTF-8'} text; "
        "name its encoding with --encoding, such as gbk, cp1252 or utf-16"
    )


def unknown_encoding(encoding: str | None) -> InputError:
    return InputError(f"--encoding {encoding} is unknown; try gbk, cp1252 or utf-16")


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
        raise unknown_encoding(encoding) from None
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


def sqlite_uri(path: AnyPath, mode: str) -> str:
    """What `sqlite3.connect(..., uri=True)` takes to open a file in the mode ro, rw or rwc.

    `Path.as_uri` makes the server of a Windows share the URI's authority, which SQLite refuses.
    """
    from urllib.parse import quote

    absolute = path if isinstance(path, PurePath) and path.is_absolute() else Path(path).absolute()
    name = absolute.as_posix()
    return f"file://{'' if name[0] == '/' else '/'}{quote(os.fsencode(name), '/:')}?mode={mode}"


def file_versions(files: Iterable[Path]) -> list[tuple[int, int]]:
    """The size and the time of the last change of each file, which change when it is written."""
    return [(facts.st_size, facts.st_mtime_ns) for facts in map(os.stat, files)]


def fingerprint(paths: Iterable[AnyPath]) -> str:
    """A digest that changes when one of these files, or one in these folders, is written."""
    found = (file for path in map(Path, paths) for file in (path, *sorted(path.rglob("*"))))
    files = [f.resolve() for f in found if f.is_file() and f.parent.name != "__pycache__"]
    if not files:
        return ""
    import hashlib

    return hashlib.sha256(repr((list(map(str, files)), file_versions(files))).encode()).hexdigest()
