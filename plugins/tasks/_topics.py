"""The dimensions of word vectors as tables for people, and people's answers about them."""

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

    No word holds a separator or a quote, so it does not matter which a spreadsheet has used.
    """
    from bs4.dammit import UnicodeDammit

    try:
        content = path.read_bytes()
    except OSError as error:
        raise benchkit.InputError(f"{path}: {error.strerror}") from None
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    rows = [re.findall(r"[^\s,;|\"']+", line.lower()) for line in text.splitlines()]
    headers = [i for i, row in enumerate(rows) if row[:1] == ["word_1"]]
    if not headers:
        raise benchkit.InputError(f"{path}:1: there is no header that starts with word_1")
    answers = []
    for index, row in enumerate(rows):
        if index <= headers[0] or index in headers or len(row) in (0, size):
            continue
        options = row[:size]
        choices = {str(i): word for i, word in enumerate(options, 1)} | {w: w for w in options}
        if len(row) != size + 1 or row[-1] not in choices:
            raise benchkit.InputError(
                f"{path}:{index + 1}: expected {size} words, then one of them or its number"
            )
        answers.append((sorted(options), choices[row[-1]]))
    return answers
