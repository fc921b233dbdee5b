"""The exceptions that end a command with a message, not a traceback."""

from collections.abc import Callable

Say = Callable[[str], None]
"""Takes a remark or a warning for the user."""

_LONGEST_REASON = 1000


class InputError(ValueError):
    """Something the user gave is wrong. The message says what and where."""


class SuiteError(InputError):
    """A value in a suite is wrong. Its place is a file and line, or the keys that lead to it."""

    def __init__(self, place: str, problem: str) -> None:
        super().__init__(place, problem)
        self.place, self.problem = place, problem

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}" if self.place else self.problem

    def within(self, keys: str) -> "SuiteError":
        """For a suite that a program has built around what the user gave."""
        return SuiteError(self.place.removeprefix(keys).lstrip("."), self.problem)


class Refused(InputError):
    """A predictor cannot take this graph. It is the input's fault, though found amid the work."""


class FitFailed(Exception):
    """The method's fault, not the input's."""


class Skip(Exception):
    """This pairing makes no sense, such as classification without labels."""


class TooLarge(MemoryError):
    """Work that cannot fit in memory, refused before it starts. The message has the estimate."""


def not_ours(file: object, cause: str = "") -> InputError:
    """For a file of a results folder that is damaged, or someone else's."""
    return InputError(
        f"{file}: not as benchkit wrote it{f' ({cause})' if cause else ''}. "
        "Restore the file, or choose another folder with --out"
    )


def describe(error: BaseException) -> str:
    """For a results row or the terminal."""
    if isinstance(error, InputError | Skip | TooLarge):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split())


def shortened(reason: str) -> str:
    """The log has the rest."""
    return reason if len(reason) <= _LONGEST_REASON else f"{reason[: _LONGEST_REASON - 1]}…"
