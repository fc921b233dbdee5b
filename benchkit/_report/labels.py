"""The words in a figure: titles for its axes, and long names cut to fit."""

import re
import textwrap
from collections.abc import Iterable

from .._suite.model import COSTS

_ACRONYM = re.compile(r"\b(ap|ari|auc|f1|mae|mrr|ndcg|nmi|roc)\b")
_CONTEXT = 6  # characters kept before the place where two names part


def axis_title(name: str) -> str:
    """`train_per_class` becomes "Train per class", and `micro_f1` "Micro F1"."""
    words = _ACRONYM.sub(lambda found: found[0].upper(), name.replace("_", " "))
    return COSTS.get(name) or (words[0].upper() + words[1:] if len(words) > 1 else words)


def shortened_apart(names: Iterable[str], width: int, lines: int = 2) -> dict[str, str]:
    """Each name's label. Where plain cuts would be alike, they keep the part that differs."""
    labels = {name: _cut(name, width, lines) for name in names}
    for name, label in list((plain := dict(labels)).items()):
        if twins := [other for other in plain if other != name and plain[other] == label]:
            parts = sorted({_shared(name, twin) for twin in twins})
            pieces = (name[max(at - _CONTEXT, 0) : at + _CONTEXT] for at in _spaced(parts))
            labels[name] = _cut("…".join([name[:_CONTEXT], *pieces]), width + _CONTEXT, lines + 1)
    return labels


def _shared(first: str, second: str) -> int:
    """How many characters both begin with."""
    return next((i for i, letter in enumerate(first) if letter != second[i : i + 1]), len(first))


def _spaced(places: list[int]) -> list[int]:
    """Without those that the piece around an earlier one shows."""
    kept = places[:1]
    for place in places[1:]:
        kept += [place] * (place >= kept[-1] + _CONTEXT)
    return kept


def _cut(text: str, width: int, lines: int) -> str:
    wrapped = textwrap.wrap(text, width)
    return "\n".join(wrapped[:lines]) + ("…" if len(wrapped) > lines else "")
