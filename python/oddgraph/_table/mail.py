"""Finds the mail addresses in a cell such as ``Ann <ann@x.org>, bo@x.org``."""

import re
from email.utils import getaddresses

from .. import _core

# Exports leave out the quotes round a name with a comma. A name may pose as an address.
_NAMED = re.compile(r"(?:[^@<>]*|[^,;<>]*)<([^<>]+)>")
_PYTHON_LIST = re.compile(r"\[(?:\s*u?'[^']*',?)*]")
_SEPARATORS = (r"[;|\r\n]", r"\0", r"[\s,;]")


def addresses_in(text: str) -> list[str] | None:
    """None unless every part of the text holds one."""
    # A mail trace puts each delivery's status after its address.
    text = re.sub("##[^;@]*(?=;|$)", "", text)
    if _PYTHON_LIST.fullmatch(text):
        text = ";".join(re.findall("'([^']*)'", text))
    elif text.startswith(("[", "{")) and text.endswith(("]", "}")):
        text = re.sub(r'"([^"]*)"(?=\s*(,|$))', r"\1", text[1:-1])
    for separator in _SEPARATORS:
        parts = filter(None, (part.strip(" \t,") for part in re.split(separator, text)))
        found = [address.strip("' ") for part in parts for address in _listed_in(part)]
        if all(map(_core.is_mail, found)):
            return list(map(_core.canonical, found))
    return None


def _listed_in(text: str) -> list[str]:
    if named := _NAMED.fullmatch(text):
        return [named[1].removeprefix("mailto:")]
    # The library is slow, and most lists need none of it.
    if all(map(_core.is_mail, parts := [part.strip() for part in text.split(",")])):
        return parts
    return [address for _, address in getaddresses([" ".join(text.split())])] or [text]
