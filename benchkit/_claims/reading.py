"""An experiment's `claims`, each resolved to the cells that it is about."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import NonNegativeFloat, PositiveFloat

from .._contract import parameters
from .._suite.display import Fraction, any_named, named, task_and_metric
from .._suite.document import Node
from .._suite.model import NEAR, Cell, Claim, Published, variant_text
from .._util.names import fold

MOST_COMPARISONS = 100_000  # in one experiment
_MARGINS = {"near": "within", "beats": "by", "peaks": "by"}
_KEYS = ["says", "task", "metric", "datasets", "method", *_MARGINS, "within", "by"]
_KEYS += ["published_lead", "nudge"]
_Published = Mapping[tuple[str, str], Published]


def read_claims(node: Node, cells: Sequence[Cell], published: _Published) -> list[Claim]:
    claims, comparisons = [], 0
    for item in node.items("claims"):
        for claim in _read_claim(item, cells, published):
            claims.append(claim)
            if (comparisons := comparisons + max(len(claim.rivals), 1)) > MOST_COMPARISONS:
                item.fail(f"the claims come to more than {MOST_COMPARISONS:,} comparisons")
    return claims


def _read_claim(item: Node, cells: Sequence[Cell], published: _Published) -> Iterator[Claim]:
    given = item.mapping(_KEYS, "a claim", ["method"])
    if len(kinds := [kind for kind in _MARGINS if kind in given]) != 1:
        item.fail("a claim needs exactly one of 'near', 'beats' and 'peaks'")
    kind, key = kinds[0], _MARGINS[kinds[0]]
    if (other := "by" if key == "within" else "within") in given:
        given[other].fail(f"{kind!r} goes with {key!r}, not {other!r}")
    margin = NEAR if kind == "near" else 0.0
    if key in given:
        margin = given[key].typed(PositiveFloat if kind == "near" else NonNegativeFloat, key)

    cells, metric = task_and_metric(item, given, cells, "a claim")
    if "datasets" in given:
        cells = any_named(cells, "dataset", given["datasets"])
    subjects, value = named(cells, "method", given["method"]), given[kind]
    says = given["says"].text("says") if "says" in given else ""
    nudge = given["nudge"].typed(bool, "nudge") if "nudge" in given else True
    lead = None
    if size := given.get("published_lead"):
        if kind != "beats":
            size.fail("published_lead goes with 'beats'")
        lead = size.typed(Fraction, "published_lead, which is a fraction,")
    if kind == "near":
        for cell, target in _near(value, subjects, metric, published, "datasets" in given):
            plain = f"{cell.method.title} is near {target:g}"
            yield Claim(says or plain, metric, cell.id, margin, target, nudge=nudge)
        return
    for cell, rivals in (
        _beats(value, subjects, cells) if kind == "beats" else _peaks(value, subjects)
    ):
        if not rivals:
            value.fail(f"there is nothing to compare {cell.method.title} with")
        plain = f"{cell.method.title} " + (
            f"beats {', '.join(r.method.title for r in rivals)}"
            if kind == "beats"
            else "is the peak"
        )
        ids = [rival.id for rival in rivals]
        yield Claim(says or plain, metric, cell.id, margin, None, ids, lead, nudge)


def _near(
    node: Node, subjects: Sequence[Cell], metric: str, published: _Published, all_of_them: bool
) -> list[tuple[Cell, float]]:
    if fold(node.text("near")) != "published":
        target = node.typed(float, "near, unless it is `published`,")
        return [(cell, target) for cell in subjects]
    found = {c: figure.value for c in subjects if (figure := published.get((c.id, metric)))}
    if lacking := [cell for cell in subjects if cell not in found and (all_of_them or not found)]:
        place = f"{lacking[0].method.title} on {lacking[0].dataset.title}"
        node.fail(f"the experiment has no published {metric} for {place}")
    return list(found.items())


def _beats(
    node: Node, subjects: Sequence[Cell], cells: Sequence[Cell]
) -> Iterator[tuple[Cell, list[Cell]]]:
    columns: dict[tuple[str, str], list[Cell]] = {}
    for rival in dict.fromkeys(c for name in node.items("methods") for c in _rivals(name, cells)):
        columns.setdefault((rival.dataset.title, rival.task.title), []).append(rival)
    for cell in subjects:
        yield (
            cell,
            [r for r in columns.get((cell.dataset.title, cell.task.title), ()) if r is not cell],
        )


def _rivals(name: Node, cells: Sequence[Cell]) -> list[Cell]:
    if fold(name.text("a method")) != "controls" or "controls" in (c.method.label for c in cells):
        return named(cells, "method", name)
    return [cell for cell in cells if cell.role == "control"]


def _peaks(node: Node, subjects: Sequence[Cell]) -> Iterator[tuple[Cell, list[Cell]]]:
    if not node.is_mapping or len(pairs := node.pairs("peaks")) != 1:
        node.fail("peaks takes one swept parameter and its value, as in {dim: 10}")
    key, where = pairs[0]
    name = key.one_of([name for cell in subjects for name in cell.swept], "swept parameter")
    lines: dict[tuple[str, ...], list[Cell]] = {}
    for cell in subjects:
        if name in cell.swept:
            entries = (cell.dataset, cell.method, cell.task)
            others = [variant_text({**entry.variant, name: ""}) for entry in entries]
            lines.setdefault((cell.dataset.label, *others), []).append(cell)
    for line in lines.values():
        # The peak may be at one of the dataset's parameters, such as its number of communities.
        own = {fold(k): v for k, v in parameters(line[0].dataset.plugin).items()}
        text = where.text(name)
        wanted = _comparable(own.get(fold(text), text))
        peak = next((cell for cell in line if _comparable(cell.swept[name]) == wanted), None)
        if peak is None:
            values = ", ".join(str(cell.swept[name]) for cell in line)
            where.fail(f"on {line[0].dataset.title}, {name} is never {text}: it is {values}")
        yield peak, [cell for cell in line if cell is not peak]


def _comparable(value: Any) -> float | str:
    try:
        return float(value)
    except (TypeError, ValueError):
        return "null" if value is None else fold(str(value))
