"""tables.tex: a document that compiles as it is, and whose tables can be copied out."""

from collections.abc import Iterable, Mapping, Sequence

from .._suite.model import Suite
from .tables import LEGEND, Table

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\parindent}{0pt}
\newsavebox{\tablebox}
\newcommand{\fitted}[1]{\sbox{\tablebox}{#1}%
  \ifdim\wd\tablebox>\linewidth\resizebox{\linewidth}{!}{\usebox{\tablebox}}%
  \else\usebox{\tablebox}\fi}
\begin{document}"""

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or \\ takes them for options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def render(suite: Suite, tables: Mapping[str, Sequence[Table]]) -> str:
    blocks = [_PREAMBLE, escape(LEGEND)]
    for experiment in suite.experiments:
        blocks += [rf"\section*{{{escape(experiment.name)}}}", escape(experiment.description)]
        for table in tables[experiment.name]:
            blocks += [rf"\subsection*{{{escape(table.title)}}}", _tabular(table)]
            blocks += [rf"{{\footnotesize {escape(note)}\par}}" for note in table.notes]
    return "\n\n".join(filter(None, [*blocks, r"\end{document}"])) + "\n"


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _tabular(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    return "\n".join(
        [
            rf"\fitted{{\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
            r"\toprule",
            line(table.header),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
    )
