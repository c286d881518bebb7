"""The names by which columns usually go."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache

# Names are compared without their case, spaces and punctuation. All lists are in order of
# preference.
_ENDS = [
    *(("source", "target"), ("src", "dst"), ("from", "to"), ("sender", "recipient")),
    *(("sender", "receiver"), ("source", "destination"), ("src", "dest"), ("payer", "payee")),
    *(("caller", "callee"), ("startid", "endid"), ("_start", "_end"), ("node1", "node2")),
    *(("id1", "id2"), ("fromnodeid", "tonodeid"), ("idorigh", "idresph"), ("ipsrc", "ipdst")),
    *(
        ("senderfrom", "recipient"),
        ("sender", "recipients"),
        ("senderaddress", "recipientstatus"),
        ("originator", "beneficiary"),
        ("debtor", "creditor"),
    ),
]
_SUFFIXES: tuple[str, ...] = ("", "id", "node", "ip", "account", "address", "addr", "ipaddr")
_SUFFIXES += ("ipaddress", "email", "emailaddress")
# Many logs have these beside a better column.
_FALLBACK_ENDS = [
    *(("fromip", "toip"), ("clientip", "serverip"), ("cip", "sip"), ("ipv6src", "ipv6dst")),
    *(("ipv4srcaddr", "ipv4dstaddr"), ("mailfrom", "rcptto"), ("nameorig", "namedest"), ("u", "v")),
]
FALLBACKS = {
    **{
        role: [pair[end] for pair in _FALLBACK_ENDS]
        for end, role in enumerate(["source", "target"])
    },
    "time": [
        *("eventtime", "starttime", "start", "received", "receivedtime", "unixtimestamp"),
        *("origintimestamp", "origintimestamputc", "timecreated", "createdat", "frametime"),
    ],
}
USUAL_NAMES = {
    **{
        role: [
            name
            for suffix in _SUFFIXES
            for pair in _ENDS
            if (name := pair[end] + suffix) not in FALLBACKS[role]
        ]
        for end, role in enumerate(["source", "target"])
    },
    "time": [
        *("time", "timestamp", "datetime", "date", "ts", "_time"),
        *("timegenerated", "frametimeepoch"),
    ],
    "weight": ["weight", "amount"],
    "zone": ["timezone", "tz", "utcoffset"],
    "side": ["side"],
    "id": ["id", "node", "nodeid", "_id"],
}
CURRENCIES = ("currency", "ccy", "curr", "asset", "tokensymbol", "währung", "devise", "moneda")
_STEMS = {
    (source + suffix, target + suffix): source
    for suffix in _SUFFIXES
    for source, target in _ENDS + _FALLBACK_ENDS
}
_RANKS = {
    role: {name: rank for rank, name in enumerate(dict.fromkeys(names + FALLBACKS.get(role, [])))}
    for role, names in USUAL_NAMES.items()
}

# As in "personId:ID(Person)" and "age:int".
_NEO4J = re.compile(
    r"([^:]*):(?:(ID|START_ID|END_ID|LABEL|TYPE|IGNORE)(?:\((.*)\))?"
    r"|(?:int|long|float|double|boolean|byte|short|char|string|date|(?:local)?datetime)(?:\[])?)",
    re.IGNORECASE,
)


@lru_cache(4096)
def spelling(name: Hashable) -> str:
    """Without a remark in brackets, as in "Amount (EUR)". A leading _ stays."""
    text = str(name).strip()
    if typed := _NEO4J.fullmatch(text):
        text = typed[2] or typed[1]
    return re.sub(r"\(.*\)$|\[.*]$|[ .@:-]|(?<=.)_", "", text.lower())


def words(name: Hashable) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))]


def remark(name: Hashable) -> str:
    """What a name says in brackets, such as a zone or a currency."""
    found = re.search(r"[(\[](.*)[)\]]\s*$", str(name))
    return found[1].strip() if found else "UTC" * bool({"utc", "gmt"} & {*words(name)})


def usual_names(names: Iterable[Hashable], role: str) -> list[Hashable]:
    """Those that are usual for the role, the likeliest first."""
    if role == "currency":
        return [n for n in names if spelling(n) in CURRENCIES or {"currency", "ccy"} & {*words(n)}]
    ranks = _RANKS.get(role, {})
    found = [name for name in names if spelling(name) in ranks]
    return sorted(found, key=lambda name: ranks[spelling(name)])


def tails(path: Hashable) -> list[str]:
    """a.b.c, b.c and c."""
    parts = str(path).split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]


def without_fallbacks(names: list[Hashable], role: str) -> list[Hashable]:
    return [name for name in names if spelling(name) not in FALLBACKS.get(role, ())]


def is_known(name: Hashable) -> bool:
    """Whether it is surely the name of a column."""
    return any(spelling(name) in usual for usual in USUAL_NAMES.values())


def shared_stem(source: Hashable, target: Hashable) -> str | None:
    """As "src" for src_ip and dst_ip. None unless the names belong together."""
    return _STEMS.get((spelling(source), spelling(target)))


def without_neo4j_type(name: str) -> str:
    typed = _NEO4J.fullmatch(name)
    return typed[1] if typed and typed[1] and not typed[2] else name


def neo4j_id_space(name: Hashable) -> str | None:
    typed = _NEO4J.fullmatch(str(name))
    return typed[3] if typed else None
