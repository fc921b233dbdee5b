"""The rules by which a claim holds, from intervals over seeds."""

from collections.abc import Mapping
from statistics import fmean

from .._results.statistics import LEVEL, interval
from .._results.summary import Summary
from .._suite.model import NEAR, Claim
from ..task import sign_of

YES, NO, OPEN = "reproduced", "not reproduced", "undecided"
LOWER, HIGHER = "lower than published", "higher than published"
_BESIDE = {"": "", LOWER: ", which is above our interval", HIGHER: ", which is below our interval"}
_FAR_SHORT = 0.05
"""A rival that is so far behind its own published score is not the rival that was meant."""


def lack_of(summary: Summary | None) -> str:
    """Why there is no score to judge; empty if there is one."""
    if summary is None:
        return "not run"
    return "stale" if summary.stale else "".join(row["status"] for row in summary.unscored[:1])


def is_near(ours: Summary, target: float, within: float) -> tuple[str, str]:
    against = f"claimed to be within {within:g} of {target:.3f}"
    if ours.interval is None:
        return OPEN, f"{ours.mean:.3f} from one seed, {against}"
    low, high = ours.interval
    is_published = ours.published is not None and ours.published.value == target
    side = _side(ours.interval, target) if is_published else ""
    evidence = f"{ours.mean:.3f} [{low:.3f}, {high:.3f}], n={len(ours.values)}, {against}"
    if target - within <= low and high <= target + within:
        verdict = YES
    else:
        verdict = NO if _side(ours.interval, target, within) else side or OPEN
    return verdict, evidence + _BESIDE[side]


def beats(
    ours: Summary, rivals: Mapping[str, Summary | None], claim: Claim, better: str
) -> tuple[str, str]:
    each = {name: _lead(ours, rival, claim, better) for name, rival in rivals.items()}
    verdicts = {verdict for verdict, _ in each.values()}
    verdict = next(worst for worst in (NO, OPEN, LOWER, HIGHER, YES) if worst in verdicts)
    needed = f" (to exceed {claim.margin:g})" if claim.margin else ""
    evidence = "; ".join(f"over {name}: {text}" for name, (_, text) in each.items())
    return verdict, f"{ours.mean:.3f}; lead{needed} {evidence}"


def _lead(ours: Summary, rival: Summary | None, claim: Claim, better: str) -> tuple[str, str]:
    if rival is None or lack_of(rival):
        return OPEN, lack_of(rival)
    leads = ours.leads(rival, better)
    # To beat all takes no correction; that any one rival may refute the claim does.
    plain, corrected = interval(leads), interval(leads, LEVEL / len(claim.rivals))
    if not plain or not corrected:
        return OPEN, f"{leads[0]:+z.3f} from one seed" if leads else "no seed in common"
    text = f"{fmean(leads):+z.3f} [{plain[0]:+z.3f}, {plain[1]:+z.3f}], n={len(leads)}"
    verdict = YES if plain[0] > claim.margin else NO if corrected[1] <= claim.margin else OPEN

    sign = sign_of(better)
    size, figure = claim.published_lead, rival.published.value if rival.published else None
    if ours.published and size is None and figure is not None:
        size = sign * (ours.published.value - figure)
    if ours.published and size is not None and figure is None:
        figure = ours.published.value - sign * size
    if size is not None:
        text += f", published as {size:+z.3f}{_BESIDE[_side(plain, size)]}"
    if verdict == YES and figure is not None and sign * (figure - fmean(rival.values)) > _FAR_SHORT:
        whose = "its published {:.3f}" if rival.published else "the {:.3f} that the paper implies"
        return OPEN, f"{text}, but its {rival.mean:.3f} is far short of {whose.format(figure)}"
    if verdict == YES and size is not None:
        verdict = _side(plain, size, NEAR) or YES
    return verdict, text


def _side(ends: tuple[float, float], figure: float, beyond: float = 0) -> str:
    return LOWER if ends[1] < figure - beyond else HIGHER if ends[0] > figure + beyond else ""
