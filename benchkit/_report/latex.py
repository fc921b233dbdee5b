"""tables.tex: a document that compiles as it is, and whose tables can be copied out."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from .content import Report
from .tables import LEGEND, Field, ScoreTable

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
% pdflatex has few of Unicode's characters: it prints a box for the others.
\makeatletter\def\UTFviii@undefined@err#1{\fbox{?}}\makeatother
\setlength{\parindent}{0pt}
\newsavebox{\tablebox}
\newcommand{\fitted}[1]{\sbox{\tablebox}{#1}%
  \ifdim\wd\tablebox>\linewidth\resizebox{\linewidth}{!}{\usebox{\tablebox}}%
  \else\usebox{\tablebox}\fi}
\begin{document}"""

_GREEK = (
    "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma "
    "ΦPhi ΨPsi ΩOmega"
)
_ROWS, _COLUMNS = 40, 12  # to a tabular, which breaks across no page
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or \\ takes them for options
    | {word[0]: f"$\\{word[1:]}$" for word in _GREEK.split()}
    | dict.fromkeys(map(chr, [*range(32), *range(127, 160)]), "?")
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


def render(report: Report) -> str:
    blocks = [_PREAMBLE, escape(str(report.completeness)), escape(LEGEND)]
    blocks += _scores(report.leaderboard.table) if report.leaderboard else ()
    for part in report.parts:
        blocks += [rf"\section*{{{escape(part.section.name)}}}", escape(part.introduction)]
        blocks += [block for table in part.tables for block in _scores(table)]
    return "\n\n".join([*blocks, r"\end{document}"]) + "\n"


def _scores(table: ScoreTable) -> Iterator[str]:
    yield rf"\subsection*{{{escape(table.title)}}}"
    yield from [*map(escape, table.opening), *_tabulars(table)]
    yield from (rf"{{\footnotesize {escape(note)}\par}}" for note in table.notes)


def escape(text: str) -> str:
    unjoined = r"([-,'`!?])(?=[-,'`])"  # or -- becomes a dash
    return re.sub(unjoined, r"\1{}", " ".join(text.split()).translate(_ESCAPES))


def _tabulars(table: ScoreTable) -> Iterator[str]:
    header, rows = list(map(escape, table.header)), [list(map(_field, row)) for row in table.rows]
    for left in range(1, len(header), _COLUMNS):
        for top in range(0, len(rows), _ROWS):
            lines = [header, *rows[top : top + _ROWS]]
            part = [[line[0], *line[left : left + _COLUMNS]] for line in lines]
            yield rf"\fitted{{{tabular(part)}}}"


def tabular(lines: Sequence[Sequence[str]], above: Sequence[str] = ()) -> str:
    """`above` has a head for each column but the first. Neighbours that are alike share theirs."""
    header, *rows = (" & ".join(line) + r" \\" for line in lines)
    start = rf"\begin{{tabular}}{{l{'r' * (len(lines[0]) - 1)}}}"
    heads, rules, first = [""], [], 2
    for head, columns in groupby(above):
        count = len(list(columns))
        heads.append(rf"\multicolumn{{{count}}}{{c}}{{{head}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + count - 1}}}")
        first += count
    top = [" & ".join(heads) + r" \\", " ".join(rules)] if above else []
    return "\n".join(
        [start, r"\toprule", *top, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    )


def _field(field: Field) -> str:
    text = rf"\textbf{{{escape(field.text)}}}" if field.bold else escape(field.text)
    small = f"{field.interval} {field.flags}".strip()
    return text + (rf" {{\scriptsize {small}}}" if small else "")
