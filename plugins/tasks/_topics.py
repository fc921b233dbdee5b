"""The dimensions of word vectors as tables for people, and people's answers about them."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import benchkit

Table = dict[str, list[Any]]
_SHOWN = 8


def top_words(ranking: np.ndarray, words: Sequence[str]) -> Table:
    """`ranking` has a row for each dimension: all words, the highest first."""
    listed = [" ".join(words[word] for word in row[:_SHOWN]) for row in ranking]
    return {"dimension": list(range(len(ranking))), "words": listed}


def tree(embedding: benchkit.Embedding, words: Sequence[str]) -> Table:
    """Each topic under the communities above it, with the words that are most clearly its own."""
    topics, *above = embedding.communities
    strength = embedding.vectors.max(axis=1)
    rows = []
    for topic in np.unique(topics).tolist():
        members = np.flatnonzero(topics == topic)
        clearest = members[np.argsort(-strength[members], kind="stable")[:_SHOWN]]
        parents = [int(level[members[0]]) for level in reversed(above)]
        rows.append([*parents, topic, len(members), " ".join(words[word] for word in clearest)])
    levels = ["super_" * height + "topic" for height in range(len(above), -1, -1)]
    columns = map(list, zip(*sorted(rows), strict=True))
    return dict(zip([*levels, "size", "words"], columns, strict=True))


def questionnaire(questions: np.ndarray, words: Sequence[str]) -> Table:
    """Words and rows are in alphabetical order, which gives nothing away."""
    rows = sorted(sorted(words[word] for word in question) for question in questions)
    columns = {f"word_{i}": list(c) for i, c in enumerate(zip(*rows, strict=True), 1)}
    return columns | {"answer": [""] * len(rows)}


def read_answers(path: Path, size: int) -> list[tuple[list[str], str]]:
    """Each answered question's sorted words, and the word chosen, which may be given by number.

    Several sheets may follow one another, each with its header.
    """
    text = benchkit.io.read_text(path)
    wanted = [*(f"word_{i}" for i in range(1, size + 1)), "answer"]
    header, separator, answers = [], "", []
    for number, line in enumerate(text.lower().splitlines(), 1):
        if re.search(r"\bword[_ ]1\b", line):
            separator = max(",;\t|", key=line.count)
            header = [name.replace(" ", "_") for name in _cells(line, separator)]
            if missing := [name for name in wanted if name not in header]:
                raise benchkit.InputError(f"{path}:{number}: there is no column {missing[0]}")
        elif header:
            row = dict(zip(header, _cells(line, separator), strict=False))
            *options, answer = (row.get(name, "") for name in wanted)
            choices = {str(i): word for i, word in enumerate(options, 1)} | {w: w for w in options}
            is_cut_otherwise = len(row) == 1 and len(re.split(r"[,;\t|]", line)) >= size
            if is_cut_otherwise or (answer and not (all(options) and answer in choices)):
                raise benchkit.InputError(
                    f"{path}:{number}: expected {size} words, then one of them or its number"
                )
            answers += [(sorted(options), choices[answer])] if answer else []
    if not header:
        raise benchkit.InputError(f"{path}:1: there is no header with a column word_1")
    return answers


def _cells(line: str, separator: str) -> list[str]:
    return [
        cell.strip()
        for cell in next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))
    ]
