"""The answer to each claim, and whether it survives the nudges."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from .._results.layout import Layout, Section
from .._results.summary import Summaries, Summary
from .._util.names import grouped
from . import verdicts


@dataclass(frozen=True)
class Answer:
    experiment: str
    claim: str
    dataset: str
    method: str
    task: str
    metric: str
    verdict: str
    evidence: str
    cell: str
    nudges: str = ""
    """What the nudges do to the verdict; or, of a nudge's own answer, its name."""


ANSWER_COLUMNS = [field.name for field in fields(Answer)]


def answers_to(
    section: Section, layout: Layout, summaries: Summaries
) -> tuple[list[Answer], list[Answer]]:
    """Those of an experiment, and those of its nudges, in the order of its claims."""
    answers = _answers(section, summaries)
    nudged: list[list[Answer]] = [[] for _ in answers]
    for other in layout.sections:
        if other.nudge and other.nudge.experiment == section.name:
            for claim, answer in zip(other.claims, _answers(other, summaries), strict=True):
                # Without its rows, a nudge must not pass for agreeing with an undecided claim.
                lacks = (_lack(summaries.get((i, claim.metric))) for i in claim.cells)
                verdict = next(filter(None, lacks), answer.verdict)
                nudged[claim.index].append(
                    replace(
                        answer, experiment=section.name, verdict=verdict, nudges=other.nudge.choice
                    )
                )
    return (
        [replace(a, nudges=_effect(a, own)) for a, own in zip(answers, nudged, strict=True)],
        [answer for own in nudged for answer in own],
    )


def _lack(summary: Summary | None) -> str:
    return verdicts.lack_of(summary) or ("" if summary and summary.interval else "one seed only")


def _effect(answer: Answer, nudged: Sequence[Answer]) -> str:
    if not nudged:
        return ""
    by_verdict = grouped(nudged, lambda each: each.verdict)
    same = len(by_verdict.pop(answer.verdict, ()))
    turns = (f"{v} with {', '.join(a.nudges for a in own)}" for v, own in by_verdict.items())
    return "; ".join([f"the same in {same} of {len(nudged)}", *turns])


def _answers(section: Section, summaries: Summaries) -> list[Answer]:
    cells = [(place, scoring) for scoring in section.scorings for place in scoring.places]
    names = {p.id: (p.dataset.title, p.method.title, scoring.task.title) for p, scoring in cells}
    metrics = {place.id: scoring.metrics for place, scoring in cells}
    answers = []
    for claim in section.claims:
        ours = summaries.get((claim.cell, claim.metric))
        if ours is None or verdicts.lack_of(ours):
            found = verdicts.OPEN, verdicts.lack_of(ours)
        elif claim.target is not None:
            found = verdicts.is_near(ours, claim.target, claim.margin)
        else:
            rivals = {
                _difference(names[rival], names[claim.cell]): summaries.get((rival, claim.metric))
                for rival in claim.rivals
            }
            found = verdicts.beats(ours, rivals, claim, metrics[claim.cell][claim.metric])
        if ours and ours.still_improving and found[0] == verdicts.NO:
            found = (
                verdicts.OPEN,
                f"{found[1]}, but at its last checkpoint: it may need more epochs",
            )
        where = *names[claim.cell], claim.metric
        answers.append(Answer(section.name, claim.says, *where, *found, claim.cell))
    return answers


def _difference(rival: Sequence[str], subject: Sequence[str]) -> str:
    """A sweep may be the dataset's, the method's or the task's."""
    return ", ".join(theirs for theirs, ours in zip(rival, subject, strict=True) if theirs != ours)
