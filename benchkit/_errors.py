"""The two exceptions that are not faults in code."""

_LONGEST_REASON = 1000


class InputError(ValueError):
    """Something the user gave is wrong. The message says what and where."""


class Skip(Exception):
    """This pairing makes no sense, such as classification without labels."""


def not_ours(file: object, cause: str = "") -> InputError:
    """For a file of a results folder that is damaged, or someone else's."""
    return InputError(
        f"{file}: not as benchkit wrote it{f' ({cause})' if cause else ''}. "
        "Restore the file, or choose another folder with --out"
    )


def describe(error: BaseException) -> str:
    """For a results row or the terminal."""
    if isinstance(error, InputError | Skip):
        return str(error)
    return " ".join(f"{type(error).__name__}: {error}".split())


def shortened(reason: str) -> str:
    """The log has the rest."""
    return reason if len(reason) <= _LONGEST_REASON else f"{reason[: _LONGEST_REASON - 1]}…"
