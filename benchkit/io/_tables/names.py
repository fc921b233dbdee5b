"""What the names of columns say."""

import re

from ..._util.names import fold

SOURCE = {"source", "src", "from", "sender", "head", "origin", "start"}
TARGET = {"target", "dst", "dest", "destination", "to", "receiver", "recipient", "tail", "end"}
WEIGHT = ["weight", "weights", "w", "value", "count", "rating", "score", "strength"]
RELATION = {"relation", "relationship", "rel", "r", "predicate", "interaction", "type", "edge-type"}
TIME = {"time", "timestamp", "date", "year"}
ID = ["id", "node", "node-id", "nodeid", "node-name", "vertex", "name"]
ROW_NUMBER = {"id", "edge", "edge-id", "index", "row"}
LABEL = ["label", "labels", "class", "y", "target", "category", "community", "group", "gt"]
SPLIT = ["split", "set", "part", "subset"]


def spaced(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Kinds of node. An edge between two kinds is one of a two-mode graph.
PEOPLE = spaced(
    "user uid customer client shopper member person people visitor viewer reader listener player "
    "reviewer author actor student patient employee"
)
THINGS = spaced(
    "item iid product sku asin movie film video anime book isbn song track album artist game app "
    "recipe joke paper article post page repo project course school club group team event tag "
    "topic keyword word term document doc business company store shop merchant restaurant venue "
    "poi order basket gene protein disease drug plant pollinator"
)
# What one node is to another of its own kind.
ROLES = spaced(
    "friend follower followee followed following neighbor neighbour contact partner peer other "
    "parent child manager supervisor boss advisor mentor mentee payer payee owner "
    " coauthor citing cited reference ref reply related similar next "
    "previous prev trustor trustee caller callee winner loser left right first second buyer seller"
)
KINDS = PEOPLE | THINGS | ROLES
_NO_KIND = SOURCE | TARGET | spaced("id ids idx index name key code no number node vertex")
_NEO4J_TYPE = re.compile(r":(int|long|float|double|string|boolean)$|^[^:]*:(?=(id|label)\b)", re.I)


def key(name: str) -> str:
    """As `fold`, and without the type in such names as weight:float and person:ID."""
    return fold(_NEO4J_TYPE.sub("", name.strip()).lstrip("#"))


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def has(name: str, wanted: set[str] | frozenset[str]) -> bool:
    return not wanted.isdisjoint(words(name))


def kind(name: str) -> str:
    """The thing that a column names: paper for cited_paper_id, and nothing for node1 or u."""
    telling = [word for word in words(name) if word not in _NO_KIND and len(word) > 2]
    last = telling[-1] if telling else ""
    forms = (last, last.removesuffix("id"), last.removesuffix("s"))
    known = (form for form in forms if form in KINDS)
    return "" if last.removesuffix("id") in _NO_KIND else next(known, last)


def is_of_edges(name: str) -> bool:
    """Whether an edge list's header might have it."""
    return has(name, SOURCE | TARGET | {"id", "node", "vertex", "weight"})
