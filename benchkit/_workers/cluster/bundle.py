"""The files that travel to workers, which then need no shared disk."""

import glob
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from ..._contract import inputs_of, is_built_in
from ..._plugins.files import added_search_path
from ..._plugins.usage.fingerprints import files_at
from ..._plugins.usage.libraries import OURS, Libraries
from ..._plugins.usage.observer import MIRROR
from ..._suite.model import Suite
from ..._util.errors import InputError
from ..._util.sizes import size_text
from ..device import library_versions
from ..parent import Launch
from ..pickled import paths_of

MOST_NAMED, MOST_NEARBY, MOST_FILES = 2**30, 2**27, 20_000


@dataclass(frozen=True)
class Bundle:
    """Each file lies at its path on the client, but below a folder of the worker's."""

    id: str
    files: Mapping[Path, bytes]
    folders: Sequence[Path]
    launch: Launch
    versions: Mapping[str, str]

    def unpack(self, mirror: Path) -> Launch:
        def inside(path: Path | str) -> Path:
            return Path(mirror, *Path(path).parts[1:])

        for folder in {*self.folders, *(path.parent for path in self.files)}:
            inside(folder).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            inside(path).write_bytes(content)
        return replace(
            self.launch,
            environment={**self.launch.environment, MIRROR: str(mirror)},
            search_path=[str(inside(entry)) for entry in self.launch.search_path],
            folder=inside(self.folders[0]),
        )


def bundle_for(suite: Suite, launch: Launch, warn: Callable[[str], None]) -> Bundle:
    """What parameters name; and, since no one knows what a plugin will use, all that lies near."""
    entries = {e for x in suite.experiments for c in x.cells for e in c.entries[1:]}
    plugins = [plugin for entry in entries for plugin in entry.candidates]
    inputs = {path.absolute() for plugin in plugins for path in inputs_of(plugin)}
    # With their companions, such as the ids beside a .npy file.
    companions = (f for p in inputs for f in p.parent.glob(f"{glob.escape(p.stem)}.*.*"))
    named = _sizes(file for path in (*inputs, *companions) for file in files_at(path))
    if sum(named.values()) > MOST_NAMED:
        raise InputError(
            f"the files that parameters name come to {size_text(sum(named.values()))}, but only "
            f"{size_text(MOST_NAMED)} can be sent to a cluster: use --shard and a shared disk"
        )

    others = [plugin for plugin in plugins if not is_built_in(type(plugin))]
    homes = {file for plugin in others if (file := paths_of(plugin).file)}
    libraries = Libraries()
    roots = [root for root in libraries.search_path if others and _is_peoples(root, libraries)]
    code_folders = {*roots, *(entry for file in homes for entry in added_search_path(file))}
    nearby = _sizes(file for home in homes for file in _files_near(home.parent, warn))
    nearby |= _sizes(f for top in code_folders for f in _files_near(Path(top), warn, ".py"))
    wanted, left_out, total = [*named, *homes], list[Path](), 0
    for file in sorted(nearby.keys() - named.keys(), key=lambda f: (f.suffix != ".py", nearby[f])):
        total += nearby[file]
        (wanted if total <= MOST_NEARBY else left_out).append(file)
    if left_out:
        warn(
            f"warning: {len(left_out):,} large files beside the plugins, such as {left_out[-1]}, "
            "do not go to the workers. Name one in a Path parameter if it is needed"
        )
    contents = {file: file.read_bytes() for file in wanted}
    folders = [Path.cwd(), *filter(Path.is_dir, inputs)]
    launch = replace(launch, search_path=roots)
    return Bundle(uuid.uuid4().hex, contents, folders, launch, public_versions())


def public_versions() -> dict[str, str]:
    """Without the build, so that a client with torch for the CPU can drive workers with GPUs."""
    return {name: version.partition("+")[0] for name, version in library_versions().items()}


def _is_peoples(root: str, libraries: Libraries) -> bool:
    installed = libraries.is_standard(root) or libraries.holding(f"{root}/_")
    return Path(root).is_dir() and not installed


def _sizes(paths: Iterable[Path]) -> dict[Path, int]:
    return {
        path: path.stat().st_size for path in paths if path.is_file() and os.access(path, os.R_OK)
    }


def _files_near(top: Path, warn: Callable[[str], None], suffix: str = "") -> Iterator[Path]:
    """Nearest first; without hidden ones, results, environments, libraries and benchkit itself."""
    ours, libraries = {Path(str(files(name))).resolve() for name in OURS}, Libraries()

    def is_wanted(path: Path) -> bool:
        if path.name.startswith((".", "__pycache__")) or libraries.holding(str(path)):
            return False
        marks = (
            os.access(path / mark, os.F_OK) for mark in ("run.json", "pyvenv.cfg", "conda-meta")
        )
        return not any(marks) and path.resolve() not in ours

    found = [top.absolute()]
    for path in found:
        if len(found) > MOST_FILES:
            warn(f"warning: {top} has over {MOST_FILES:,} files; the deepest do not go to workers")
            yield from (path for path in found if path.name.endswith(suffix))
            return
        if path.is_dir() and os.access(path, os.R_OK | os.X_OK):
            found += filter(is_wanted, sorted(path.iterdir()))
        elif path.name.endswith(suffix):
            yield path
