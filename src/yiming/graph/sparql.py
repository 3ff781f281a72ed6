"""SPARQL over a stored graph, offline."""

import re
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from yiming.errors import InputError
from yiming.graph.rdf import PREFIXES, load_store


def query_graph(path: Path | str, sparql: str) -> dict[str, list[str]] | bool | str:
    """Answer SPARQL from a stored graph: columns for SELECT, a truth for ASK, otherwise Turtle.

    The prefixes of the stored file need no declaration. Nothing is fetched from the network.

    >>> import yiming
    >>> graph = yiming.build_graph("examples/lakeside.geojson", "town.ttl")
    >>> query_graph("town.ttl", 'ASK { [] ym:lendsFullName [ ym:sourceName "Snow Hill Road"@en ] }')
    True
    """
    _check_local(sparql)
    store = load_store(Path(path))
    try:
        result: Any = store.query(sparql, prefixes=PREFIXES)
        if isinstance(result, ox.QueryBoolean):
            return bool(result)
        if isinstance(result, ox.QueryTriples):
            turtle = ox.serialize(result, format=ox.RdfFormat.TURTLE, prefixes=PREFIXES)
            return (turtle or b"").decode()
        names, rows = [variable.value for variable in result.variables], list(result)
    except (SyntaxError, RuntimeError) as error:
        raise InputError(f"the query failed ({_first_words(error)}); correct it") from None
    return {name: [getattr(row[name], "value", "") for row in rows] for name in names}


def _check_local(sparql: str) -> None:
    """Refuse a query that is malformed or uses SERVICE, which would send data to another host.

    The word may stand in a string, a comment or a variable's name. Only the parser can tell, so it
    is given the query with the word misspelled, which breaks it only where it is the keyword.
    """
    letters = r"\\(?:u|U0000)00([46][1-9A-Fa-f]|[57][0-9Aa])"
    plain = re.sub(letters, lambda escape: chr(int(escape[1], 16)), sparql)
    probe, uses = re.subn("(?i)(servic)e", r"\1z", plain)
    try:
        ox.Store().query(probe, prefixes=PREFIXES)
    except (SyntaxError, RuntimeError, UnicodeError) as error:
        cure = "SERVICE is not allowed, since a query stays offline" if uses else "correct it"
        raise InputError(f"not a SPARQL query ({_first_words(error)}); {cure}") from None


def _first_words(error: Exception) -> str:
    return " ".join(str(error).split())[:100]
