"""Gather in .gpu/ what a machine without a network lacks: some wheels, and two graphs."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from . import ROOT

FOLDER = ROOT / ".gpu"
EXPECTED = {
    *["matplotlib", "networkx", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy"],
    *["torch", "torch-geometric"],
}
"""These are too large to bring, and such machines have them."""
_UNUSED = {"faiss-cpu"}  # by any stage. It would bring a NumPy, which hides the machine's own
_FOR_THE_TESTS = ["hypothesis", "pytest", "pytest-benchmark>=5.1", "pytest-xdist"]
_DATA = ("planetoid/ind.cora.", "coauthor/coauthor_phy.")
_PACKAGES = {"benchkit": "benchkit", "benchkit_plugins": "plugins", "benchkit_suites": "suites"}
_NEWEST_GLIBC = 28


def requirements() -> list[str]:
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [need for need in needs if _name(need) not in EXPECTED | _UNUSED] + _FOR_THE_TESTS


def _name(requirement: str) -> str:
    return re.split(r"[^\w-]", requirement)[0].lower()


def gather(python: str, machine: str) -> int:
    from benchkit import InputError
    from benchkit_plugins.datasets._checksums import CHECKSUMS
    from benchkit_plugins.datasets._files import verified

    with tempfile.TemporaryDirectory() as name:
        new = Path(name, "pack")
        tags = ["2014", *(f"_2_{minor}" for minor in range(5, _NEWEST_GLIBC + 1))]
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        download += ["--python-version", python, "--dest", str(new / "wheels")]
        download += [f"--platform=manylinux{tag}_{machine}" for tag in tags]
        if subprocess.run([*download, *requirements()]).returncode:
            print(f"error: could not get the wheels for Python {python}", file=sys.stderr)
            return 2
        known = (f"{folder}/{file}" for folder, files in CHECKSUMS.items() for file in files)
        files = [file for file in known if file.startswith(_DATA)]
        try:
            contents = verified(files)
        except InputError as error:
            print(f"error: a dataset cannot be packed: {error}", file=sys.stderr)
            return 2
        for file, content in zip(files, contents, strict=True):
            (new / "data" / file).parent.mkdir(parents=True, exist_ok=True)
            (new / "data" / file).write_bytes(content.getvalue())
        (new / "python").write_text(".".join(python.split(".")[:2]))
        shutil.rmtree(FOLDER, ignore_errors=True)
        shutil.move(new, FOLDER)
    size = sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file())
    print(f"{FOLDER}: {size / 1e6:.1f} MB, for Python {python}. Copy it along with the checkout.")
    return 0


def opened(site: Path) -> tuple[dict[str, str], str]:
    """Install into `site`. Return the environment that uses it, and a line on what was done."""
    site.mkdir()
    for package, folder in _PACKAGES.items():
        (site / package).symlink_to(ROOT / folder)
    environment = {"PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])}
    if not FOLDER.is_dir():
        return environment, "There is no pack, so this Python must have all that benchkit needs."
    environment["BENCHKIT_DATA"] = str(FOLDER / "data")
    packed, own = (FOLDER / "python").read_text(), "{}.{}".format(*sys.version_info)
    if packed != own:
        advice = f"If a package is missing, pack again with --python {own}."
        return environment, f"The pack's wheels are for Python {packed}, and go unused. {advice}"
    wheels = sorted(FOLDER.glob("wheels/*.whl"))
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as files:  # so that not even pip is needed
            files.extractall(site)
    return environment, f"Installed the pack's {len(wheels)} wheels."
