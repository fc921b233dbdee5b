"""The files that belong to one record: a failure's log, and the tables that a task keeps."""

import re
from pathlib import Path

from .._engine.evaluation import Verdict
from .._files import file_stem, write_text
from .csvfile import as_text, write_lines
from .records import NAMES, Record, title_in

_OURS = re.compile(r"logs/[\w-]+\.log|artefacts/[\w-]+\.csv")


def attach(record: Record, verdict: Verdict, replaced: Record | None, directory: Path) -> None:
    """Write them, name them in the record, and delete those of the record that it replaces."""
    row = record.results[0]
    stem = f"{file_stem(*(row[name] for name in NAMES))}-{row['cell'][:6]}-seed{row['seed']}"
    logs, artefacts = [], []
    if record.failed:
        logs.append(f"logs/{stem}.log")
        write_text(directory / logs[0], failure_text(record, verdict))
    elif verdict.chosen and row["seed"] == "0":
        for name, table in (verdict.chosen[0][1].scores[0].artefacts or {}).items():
            artefacts.append(f"artefacts/{stem}-{file_stem(name)}.csv")
            lines = zip(*table.values(), strict=True)
            write_lines(
                directory / artefacts[-1], table, (map(as_text, map(str, x)) for x in lines)
            )
    for row in record.results:
        row.update(log_file=" ".join(logs), artefacts=" ".join(artefacts))
    for old in f"{replaced['log_file']} {replaced['artefacts']}".split() if replaced else ():
        if old not in logs + artefacts and _OURS.fullmatch(old):
            (directory / old).unlink(missing_ok=True)


def failure_text(record: Record, verdict: Verdict) -> str:
    row = record.results[0]
    place = f"{title_in(row, 'method')} on {title_in(row, 'dataset')}, {title_in(row, 'task')}"
    heading = f"{row['experiment']}: {place}, seed {row['seed']}\nparameters: {row['params']}"
    output = verdict.setback.log if verdict.setback else ""
    return f"{heading}\n{row['status']}: {row['reason']}\n\n{output}"
