"""The tables of the README and the findings, made from the committed results."""

import re
from functools import cache
from pathlib import Path
from statistics import fmean

from benchkit._claims.verdicts import lack_of
from benchkit._report.content import report_of
from benchkit._report.markdown import table
from benchkit._results.statistics import interval
from benchkit._results.store import Store

from .standard import gains, places, previews, weightings, who_leads

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    "docs/blend.md",
    "docs/findings.md",
    "docs/leaderboard.md",
    "docs/reproduction.md",
]
BLOCK = re.compile(r"(<!-- (\w+): (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
_GRAPHS = {"cora": "Cora", "citeseer": "CiteSeer", "pubmed": "PubMed", "wiki": "Wiki"}
_NAMES = _GRAPHS | {
    "actor": "Actor",
    "airports": "Airports",
    "amazon-computers": "Amazon Computers",
    "amazon-photo": "Amazon Photo",
    "coauthor-cs": "Coauthor CS",
    "coauthor-physics": "Coauthor Physics",
    "dblp": "DBLP",
    "squirrel-filtered": "Squirrel-filtered",
    "wordnet": "WordNet",
}


def renewed(page):
    """A block names its kind, then the suite and what to show of it, separated by `|`."""

    def block(found):
        make = {
            "scores": _scores,
            "claims": _claims,
            "seeds": _seeds,
            "places": lambda suite, count: places(_report(suite), int(count)),
            "leads": lambda suite: who_leads(_report(suite)),
            "weights": lambda *suites: weightings({name: _report(name) for name in suites}),
            "previews": lambda *suites: previews({name: _report(name) for name in suites}, _NAMES),
            "gains": lambda suite: gains(ROOT / "results" / suite, _NAMES),
        }[found[2]]
        return f"{found[1]}{make(*found[3].split(' | '))}\n{found[4]}"

    return BLOCK.sub(block, page)


@cache
def _report(suite):
    return report_of(Store(ROOT / "results" / suite))


def _part(suite, experiment):
    return next(part for part in _report(suite).parts if part.section.name == experiment)


def _scores(suite, experiment, task, methods):
    """A column for each graph that has them all, in points."""
    scoring = next(s for s in _part(suite, experiment).section.scorings if s.task.title == task)
    columns = {}
    for place in scoring.places:
        summary = _report(suite).summaries.get((place.id, scoring.primary))
        if not lack_of(summary):
            figure = f" ({100 * summary.published.value:.1f})" if summary.published else ""
            column = columns.setdefault(place.dataset.title, {})
            column[place.method.title] = f"{100 * summary.mean:.1f}{figure}"
    names = methods.split(", ")
    whole = {_NAMES.get(name, name): c for name, c in columns.items() if c.keys() >= set(names)}
    assert whole, f"{experiment} has no graph with all of {methods}"
    rows = [[name, *(column[name] for column in whole.values())] for name in names]
    return table(["Method", *whole], rows, "l" + "r" * len(whole))


def _claims(suite, experiment, pattern="."):
    """Those whose text matches, on the graphs that have their rows."""
    rows, last = [], None
    for answer, measured in _measured(suite, _part(suite, experiment)):
        if measured and re.search(pattern, answer.claim):
            graph = _NAMES.get(answer.dataset, answer.dataset)
            fair = _on_equal_terms().get((answer.claim, answer.dataset.split(" (")[0]), "")
            says, last = answer.claim * (answer.claim != last), answer.claim
            rows.append([says, graph, measured, answer.verdict, answer.nudges, fair])
    assert rows, f"{experiment} has no answered claim like {pattern}"
    header = ["Claim", "Graph", "Measured", "Verdict", "Under the nudges", "On equal terms"]
    shown = [i for i in range(len(header)) if any(row[i] for row in rows)]
    header, *rows = ([row[i] for i in shown] for row in [header, *rows])
    return table(header, rows, "l" * len(shown))


@cache
def _on_equal_terms():
    return {
        (answer.claim, answer.dataset): f"{answer.verdict}: {measured}" if measured else "not run"
        for part in _report("fair").parts
        for answer, measured in _measured("fair", part)
    }


def _measured(suite, part):
    """Each answer, with its score or its lead over the closest rival, if it has all its rows."""
    places = {p.id: p for scoring in part.section.scorings for p in scoring.places}
    for claim, answer in zip(part.section.claims, part.answers, strict=True):
        ours, *rivals = (_report(suite).summaries.get((i, claim.metric)) for i in claim.cells)
        if any(map(lack_of, [ours, *rivals])):
            yield answer, ""
        elif rivals:
            leads = {i: ours.leads(r, "max") for i, r in zip(claim.rivals, rivals, strict=True)}
            closest = min(leads, key=lambda i: fmean(leads[i]))
            over = f" over {places[closest].method.title}" * (len(rivals) > 1)
            yield answer, _points(leads[closest], "+z") + over
        else:
            yield answer, _points(ours.values, "")


def _points(values, sign):
    text = f"{100 * fmean(values):{sign}.1f}"
    if ends := interval(values):
        text += " [{}, {}]".format(*(f"{100 * end:{sign}.1f}" for end in ends))
    return text.replace("-", "−")


def _seeds(suite):
    """Of each experiment's graphs: the valid seeds that all its cells have, of those asked for."""
    report, rows = _report(suite), []
    for section in (part.section for part in report.parts):
        counts = {}
        for scoring in section.scorings:
            for place in scoring.places:
                summary = report.summaries.get((place.id, scoring.primary))
                have = 0 if summary is None or summary.stale else len(summary.rows)
                counts.setdefault(place.dataset.label, []).append(
                    (have, place.seeds or section.seeds)
                )
        texts = {name: "{} of {}".format(*min(own)) for name, own in counts.items()}
        if texts.keys() <= _GRAPHS.keys():
            rows.append([section.name, *(texts.get(name, "") for name in _GRAPHS)])
    return table(["Experiment", *_GRAPHS.values()], rows, "lrrrr")
