"""Check benchkit on a GPU, and leave one archive of what happened."""

import argparse
import signal
import sys
from pathlib import Path

from . import ROOT, pack, stages


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["pack"]:
        parser = argparse.ArgumentParser("scripts/gpu pack", description=pack.__doc__)
        parser.add_argument("--python", default="3.12", help="that machine's version (3.12)")
        parser.add_argument("--machine", default="x86_64", choices=["x86_64", "aarch64"])
        given = parser.parse_args(arguments[1:])
        return pack.gather(given.python, given.machine)
    parser = argparse.ArgumentParser(
        "scripts/gpu", description=__doc__, epilog="For a machine without a network, see `pack -h`."
    )
    names = ", ".join(stages.SHARES)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"of {names}; by default all")
    parser.add_argument("--device", default="cuda", help="cuda, cuda:I, or cpu to rehearse")
    parser.add_argument("--minutes", type=float, default=9, help="for all stages together (9)")
    parser.add_argument("--archive", type=Path, default=ROOT / "results/gpu.tar.gz")
    given = parser.parse_args(arguments)
    if unknown := [name for name in given.stages if name not in stages.SHARES]:
        parser.error(f"there is no stage {unknown[0]!r}: choose from {names}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen = [name for name in stages.SHARES if name in given.stages or not given.stages]
    return stages.check(chosen, given.device, 60 * given.minutes, given.archive)


sys.exit(main(sys.argv[1:]))
