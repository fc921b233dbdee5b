import shutil
from pathlib import Path

import yaml

import benchkit

SMALL = {"name": "sbm", "communities": 3, "size": 40, "degree": 10, "features": 4}


def write_suite(methods, tasks=("classification",), datasets=(SMALL,), seeds=1, name="e"):
    experiment = {"name": name, "datasets": [*datasets], "methods": methods, "tasks": [*tasks]}
    suite = {"seeds": seeds, "plugins": ["toys.py"], "experiments": [experiment]}
    Path("s.yaml").write_text(yaml.safe_dump(suite))
    if not Path("toys.py").exists():
        shutil.copy(Path(__file__).with_name("toys.py"), "toys.py")


def run(**options):
    return benchkit.run("s.yaml", **{"jobs": 1, "quiet": True, "device": "cpu"} | options)


def rows(results, metric="accuracy"):
    frame = results.frame()
    return frame[frame.metric == metric].set_index("method")
