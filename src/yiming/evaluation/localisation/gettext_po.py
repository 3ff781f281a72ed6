"""Gettext's PO files, with contexts and plural forms."""

import gettext
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import polib

from yiming.errors import InputError
from yiming.evaluation.localisation.entries import CatalogueEntry, CatalogueFile
from yiming.formats.files import check_input, read_bytes, wrong_encoding

_NOT_MESSAGES = {"", "translator-credits", "translator_credits", "Your names", "Your emails"}
"""The header, and the entries in which GNOME's and KDE's translators name themselves."""
_NUMBERS_TRIED = 100
_PLURAL_RULE = re.compile(r"\bplural\s*=([^;]+)")


def read_po(request: CatalogueFile) -> Iterator[CatalogueEntry]:
    """A fuzzy entry counts as untranslated, since `msgfmt` leaves it out."""
    catalogue = _parse(request)
    header = {name.lower(): value for name, value in catalogue.metadata.items()}
    src_lang, tgt_lang = header.get("x-source-language", ""), header.get("language", "")
    singular, spelt_out = _forms_for_one_number(header.get("plural-forms", ""))
    # polib gives the line of an entry's first comment; a finding should point to its translation.
    lines = enumerate(read_bytes(request.path).splitlines(), 1)
    starts = [number for number, line in lines if line.lstrip().startswith(b"msgstr")]
    for message in catalogue:
        if message.obsolete or message.msgid in _NOT_MESSAGES:
            continue
        name = f"{message.msgctxt}|{message.msgid}" if message.msgctxt else message.msgid
        first = bisect_left(starts, message.linenum)
        forms = message.msgstr_plural or {None: message.msgstr}
        for offset, (form, text) in enumerate(forms.items()):
            line = starts[min(first + offset, len(starts) - 1)] if starts else message.linenum
            entry = CatalogueEntry(
                name, line, "" if message.fuzzy else text, message.msgid, src_lang, tgt_lang
            )
            if form is not None:
                one, other = message.msgid, message.msgid_plural or message.msgid
                src, plural = (one, other) if form == singular else (other, one)
                entry = entry._replace(form=str(form), src=src, plural=plural * (form in spelt_out))
            yield entry


def _parse(request: CatalogueFile) -> polib.POFile:
    path = request.path
    check_input(path)
    try:
        return polib.pofile(str(path), encoding=request.encoding)
    except UnicodeError:
        raise wrong_encoding(str(path), request.encoding) from None
    except (OSError, ValueError) as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        where = f"{path}, line {line[1]}" if line else path
        raise InputError(f"{where}: not PO syntax; `msgfmt --check` explains the fault") from None


def _forms_for_one_number(plural_forms: str) -> tuple[int | None, set[int | None]]:
    """The singular, and with it every form that serves one number alone, such as Arabic's dual.

    A language has no singular if the form for 1 serves for 2 as well, as in Chinese.
    """
    if rule := _PLURAL_RULE.search(plural_forms):
        with suppress(ValueError, ArithmeticError):  # A template has plural=EXPRESSION.
            forms = list(map(gettext.c2py(rule[1].strip()), range(_NUMBERS_TRIED)))
            singular = forms[1] if forms[1] != forms[2] else None
            return singular, {singular, *(f for f, count in Counter(forms).items() if count == 1)}
    return 0, {0}
