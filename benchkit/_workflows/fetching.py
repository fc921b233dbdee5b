"""`benchkit fetch`: getting a suite's data before a run that will have no network."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing

from .._engine.jobs import Outcome
from .._engine.plan import full_name, load_all
from .._engine.preparation import Preparer
from .._engine.process import Launch, Limits
from .._errors import InputError
from .._registry import Registry
from .._suite.load import find_suite, load_suite


def fetch(suite: str, only: Mapping[str, Sequence[str]], registry: Registry) -> Iterator[str]:
    """Load each dataset, which downloads and checks its files, and yield a line about it."""
    wanted = load_suite(find_suite(suite), registry).narrowed(only, None)
    entries = {cell.dataset: None for e in wanted.experiments for cell in e.cells}
    faults = []
    with closing(Preparer(Launch(registry.modules, Limits()))) as preparer:
        for name, entry in {full_name(entry.plugin): entry for entry in entries}.items():
            try:
                data = load_all({name: entry.plugin}, preparer)[name]
            except InputError as error:  # the others may still be had
                faults.append(str(error))
                continue
            if isinstance(data, Outcome):
                faults.append(f"dataset {entry.title}: {data.reason}")
            else:
                yield f"{entry.title}: ready, {data.graph.num_nodes:,} nodes"
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
