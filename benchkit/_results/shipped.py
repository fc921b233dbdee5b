"""A suite's rows in one small file, to ship with the suite."""

import tempfile
import zipfile
from pathlib import Path

from .._util.errors import InputError
from .._util.files import replacing
from . import manifest, parts
from .store import USES_FILE, Store


def pack(directory: Path, archive: Path) -> None:
    """With the scores alone: the other tables would make it several times as large."""
    store = Store.existing(directory)
    if store.is_of_older_format:
        raise InputError(f"{directory} is of an older format: run its suite there first")
    listed, files = store.manifest(), store.files()
    for part in listed.parts:
        for table in part.hashes.keys() - {"results"}:  # two parts may share such a file
            files.pop(parts.file_name(part.run, table, part.hashes[table]), None)
        part.hashes = {"results": part.hashes["results"]}
    listed.other_code = {}
    files |= {manifest.FILE: listed.text().encode(), USES_FILE: store.uses.content()}
    with replacing(archive) as temporary, zipfile.ZipFile(temporary, "w") as packed:
        for name, content in sorted(files.items()):
            packed.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def stored_rows(path: Path) -> Store:
    """Of a results folder, or of an archive that `pack` made."""
    if not path.is_file():
        return Store(path)
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as packed:
                packed.extractall(folder)
        except zipfile.BadZipFile:
            raise InputError(f"{path}: not as benchkit wrote it") from None
        return Store(Path(folder))
