"""report.html, and the tables in a notebook. The templates escape all text."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from .._leaderboard.tables import board_report
from .._results.attachments import log_of
from .._results.records import title_in
from .._results.store import Store
from .._results.summary import summarise
from .._util.errors import InputError, shortened
from . import opening
from .board_rows import board_rows
from .content import Report
from .gallery import OF_THE_SUITE, Image
from .settings import Settings, settings_in
from .tables import LEGEND

_DARK = (
    "<style>@media (prefers-color-scheme: dark) {"
    'text { fill: #dddddd !important } [style*="stroke: #222222"] { stroke: #dddddd !important }'
    "}</style></svg>"
)
_VERDICTS = (
    "A claim is that a score lies within a tolerance of some figure, or that one method leads "
    "another. Reproduced: the whole 95% interval over the seeds bears it out. Not reproduced: the "
    "whole interval rules it out. Lower or higher than published: the score misses the published "
    "one, though perhaps by less than the tolerance; or there is a lead, but of another size. "
    "Undecided: the interval allows both answers, a score is missing, or the rival falls far short "
    "of its own published score. A nudge asks the claim again with one choice changed."
)
_SCRIPTS = ("sort.js", "filter.js")
_KINDS = ("dataset", "method", "task")


def render(report: Report, images: Mapping[str, Sequence[Image]], store: Store) -> str:
    uses = Counter(record["run"] for record in store.shown().values())
    current = [record for record in store.shown().values() if not record.stale]
    board, settings = report.leaderboard, settings_in(store)
    return _page(
        "report.html",
        title=report.name,
        report=report,
        images=images,
        verdicts=Counter(answer.verdict for part in report.parts for answer in part.answers),
        opening_header=opening.HEADER,
        board_rows=board and board_rows(store.layout, report.summaries, board, settings, "method"),
        suite_images=images[OF_THE_SUITE],
        failures=_failures(store),
        choices={} if board else _choices(settings),
        runs=[(run, uses[run["id"]]) for run in store.runs.listed.values() if uses[run["id"]]],
        data=dict.fromkeys((title_in(r.results[0], "dataset"), r["data"]) for r in current),
    )


def render_leaderboards(folders: Mapping[Path, str], links: Mapping[str, str]) -> str:
    """One page for several results folders, each with a sentence about it."""
    boards = {}
    for number, (folder, about) in enumerate(folders.items(), 1):
        store = Store.existing(folder)
        summaries = summarise(store.rows(), store.layout)
        if not (board := board_report(store.layout, summaries)):
            raise InputError(f"{folder} has no leaderboard")
        rows = board_rows(store.layout, summaries, board, settings_in(store), f"method-{number}")
        boards[store.layout.name] = board, rows, about
    return _page("leaderboards.html", title="Leaderboards", boards=boards, links=links)


def _page(template: str, **content: Any) -> str:
    script = "\n".join(_templates().get_template(name).render() for name in _SCRIPTS)
    content |= {"script": script, "script_hash": _base64(hashlib.sha256(script.encode()).digest())}
    return _templates().get_template(template).render(content)


def render_tables(report: Report) -> str:
    return _templates().get_template("notebook.html").render(report=report)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(legend=LEGEND, verdict_legend=_VERDICTS, embedded=_embedded)
    environment.filters["with_code"] = _with_code
    return environment


def _with_code(text: str) -> Markup:
    """Escaped, with what stands between backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _embedded(image: Image) -> str:
    """For an <img>, in which no SVG can run a script."""
    svg = image.svg.read_bytes().replace(b"</svg>", _DARK.encode())
    return f"data:image/svg+xml;base64,{_base64(svg)}"


def _failures(store: Store) -> dict[tuple[str, ...], list[tuple[int, str]]]:
    """By place and cause: the seeds, each with its log."""
    seeds: dict[tuple[str, ...], list[tuple[int, str]]] = {}
    for (_, seed), record in store.shown().items():
        if record.failed:
            where = (title_in(record.results[0], kind) for kind in _KINDS)
            failure = record["experiment"], *where, record["status"], shortened(record["reason"])
            seeds.setdefault(failure, []).append((seed, log_of(record, store.directory)))
    return seeds


def _choices(settings: Sequence[Settings]) -> dict[str, list[list[str]]]:
    """By experiment."""
    choices: dict[str, list[list[str]]] = {}
    for each in settings:
        for dataset, lines in each.chosen.items():
            rows = ([dataset, each.method, each.task, line] for line in lines)
            choices.setdefault(each.experiment, []).extend(rows)
    return {experiment: sorted(rows) for experiment, rows in choices.items()}
