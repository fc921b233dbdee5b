"""A comparison as Markdown and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from .._report.markdown import table
from .findings import WARNING, CellFinding
from .gate import COSTS, FEWEST_SEEDS

_HEADER = ["verdict", "experiment", "cell", "metric", "base", "new", "seeds", "p", "detail"]
_UNTESTED = ("skipped", "still failing", "copied")
_MOST_ROWS = 100  # to a table, since a comment on a pull request may have 65,536 characters
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def markdown(findings: Sequence[CellFinding]) -> str:
    failing = [finding for finding in findings if finding.fails]
    warnings = [finding for finding in findings if finding.verdict in WARNING]
    scores = [finding for finding in findings if finding.metric not in COSTS]
    notable = [finding for finding in scores if finding.verdict in ("better", "fixed", "new")]
    counts = Counter(finding.verdict for finding in findings if _counts(finding))
    blocks = [
        f"## benchkit compare: {'failed' if failing else 'passed'}",
        ", ".join(f"{verdict}: {count}" for verdict, count in counts.most_common()) + ".",
    ]
    if any(0 < finding.seeds < FEWEST_SEEDS for finding in scores):
        blocks.append(
            f"Some cells have too few seeds for a test, which takes {FEWEST_SEEDS}. "
            "They are judged by the tolerance alone."
        )
    if any(finding.verdict == "not compared" for finding in findings):
        blocks.append("Time and memory are not compared where the hardware or threads differ.")
    for heading, shown in [("Failures", failing), ("Warnings", warnings), ("Also", notable)]:
        if shown:
            blocks += [f"### {heading}", table(_HEADER, map(_row, shown[:_MOST_ROWS]), "llllrrrrl")]
            blocks += [f"And {len(shown) - _MOST_ROWS} more."] * (len(shown) > _MOST_ROWS)
    return "\n\n".join(blocks) + "\n"


def junit(findings: Sequence[CellFinding]) -> str:
    cases = list(filter(_counts, findings))
    skipped = [finding for finding in cases if finding.verdict in _UNTESTED]
    totals = {"tests": cases, "failures": [f for f in cases if f.fails], "skipped": skipped}
    root = ElementTree.Element("testsuites")
    counts = {name: str(len(members)) for name, members in totals.items()}
    suite = ElementTree.SubElement(root, "testsuite", counts, name="benchkit compare", errors="0")
    for finding in cases:
        name = ": ".join(filter(None, [finding.cell, finding.metric]))
        case = ElementTree.SubElement(suite, "testcase", classname=finding.experiment, name=name)
        message = ": ".join(filter(None, [finding.verdict, finding.detail]))
        if finding.fails:
            ElementTree.SubElement(case, "failure", message=message, type=finding.verdict)
        elif finding.verdict in _UNTESTED:
            ElementTree.SubElement(case, "skipped", message=message)
        fields = zip(_HEADER, _row(finding), strict=True)
        ElementTree.SubElement(case, "system-out").text = ", ".join(
            f"{k} {v}" for k, v in fields if v
        )
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _counts(finding: CellFinding) -> bool:
    """Costs are shown only where they matter."""
    return finding.metric not in COSTS or finding.fails or finding.verdict in WARNING


def _row(finding: CellFinding) -> list[str]:
    base, new, p = ("" if x is None else f"{x:.4g}" for x in (finding.base, finding.new, finding.p))
    place = finding.experiment, finding.cell, finding.metric
    return [finding.verdict, *place, base, new, str(finding.seeds or ""), p, finding.detail]
