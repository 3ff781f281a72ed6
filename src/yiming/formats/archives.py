"""Zip archives: finding the table in one, and writing one with its other members kept."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from yiming.errors import InputError
from yiming.formats import files, kinds
from yiming.formats.kinds import suffix_of

_NOTES = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e|iso-languagecodes)", re.IGNORECASE)
_IN_GEODATABASE = re.compile(r"(?<=\.gdb)/.*", re.IGNORECASE)
_GTFS_FILES = {"stops.txt", "routes.txt"}
# An archive of features often holds a text or a spreadsheet that only describes them.
_PREFERRED = (("shapefile",), ("vector", "geopackage"), kinds.TEXT)


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise files.damaged(path, "a plain zip archive", error) from None


def kind_of(member: str) -> str | None:
    return None if files.is_gzipped(member) else kinds.READ.get(suffix_of(member))


def choose(names: list[str], path: Path, layer: str | None) -> tuple[list[str], str | None]:
    """The members to read, which are shapefiles or one other table, and the layer within that."""
    members = dict.fromkeys(_IN_GEODATABASE.sub("", n) for n in names if not _NOTES.search(n))
    groups = [[name for name in members if kind_of(name) in group] for group in _PREFERRED]
    tables = [name for group in groups for name in group]
    if not tables:
        raise InputError(f"{path} holds no table that is read from an archive; unpack it")
    chosen = next(filter(None, groups))
    if layer:
        named = [name for name in tables if layer in _names_for(name)]
        if not named and len(chosen) == 1 and chosen == groups[1]:
            return chosen, layer
        chosen = named
    elif {PurePosixPath(name).name for name in chosen} >= _GTFS_FILES:
        chosen = [name for name in chosen if PurePosixPath(name).name == "stops.txt"]
    if not chosen or (len(chosen) > 1 and not set(chosen) <= set(groups[0])):
        raise InputError(f"{path} holds {', '.join(tables)}; choose one with --layer")
    return chosen, None


def _names_for(member: str) -> tuple[str, ...]:
    path = PurePosixPath(member)
    return member, str(path.with_suffix("")), path.name, path.stem


def unpack(archive: zipfile.ZipFile, members: list[str], folder: str) -> dict[str, Path]:
    """Extract these members, each with its other parts or the files in it; return their places."""
    prefixes = tuple(str(PurePosixPath(member).with_suffix("")) + "." for member in members)
    wanted = [each for each in archive.infolist() if each.filename.startswith(prefixes)]
    files.check_size(sum(each.file_size for each in wanted), str(archive.filename))
    places = {}
    for each in wanted:
        place = Path(archive.extract(each, folder))
        member = _IN_GEODATABASE.sub("", each.filename)
        if member == each.filename:
            places[member] = place
        else:
            places[member] = next(p for p in (place, *place.parents) if p.suffix.lower() == ".gdb")
    return {member: places[member] for member in members}


def write_archive(file: Path, members: Mapping[str, bytes | Path], others: Path | None) -> None:
    """Write these members, and those of the archive `others` that none of them replaces."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            if isinstance(content, Path):
                archive.write(content, name)
            else:
                archive.writestr(name, content)
        if others:
            _copy_members(others, archive, {name.lower() for name in members})


def _copy_members(source: Path, archive: zipfile.ZipFile, replaced: set[str]) -> None:
    with opened(source) as old:
        for member in old.infolist():
            if member.filename.lower() not in replaced:
                with old.open(member) as reader, archive.open(member, "w") as writer:
                    shutil.copyfileobj(reader, writer)
