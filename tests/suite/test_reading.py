from pathlib import Path

import pytest

from benchkit import InputError
from benchkit._contract import parameters
from benchkit._plugins.registry import Registry
from benchkit._suite.bundled import bundled_suites
from benchkit._suite.load import load_suite

SUITE = """\
name: mine
seeds: 3
experiments:
  - name: accuracy
    datasets:
      - digits
      - {name: sbm, label: blocks, communities: 4}
    defaults: {dim: 64}
    methods:
      - deepwalk
      - features
      - {name: dgi, dim: 128, lr: 1e-3, patience: null, per_dataset: {blocks: {dim: 512}}}
      - {name: gic, select: {alpha: [0.25, 0.5], epochs: [100, 400]}}
      - {name: spectral, sweep: {dim: [2, 5]}}
    tasks:
      - {name: classification, split: ratio, train: 0.1}
      - link-prediction
      - {name: clustering, select_by: link-prediction}
    published:
      - {source: A paper., task: clustering, metric: nmi, values: {gic: {digits: [0.5, 0.01]}}}
    plots:
      - {x: dim, task: link-prediction}
"""


def read(text):
    Path("s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_suite(Path("s.yaml"), Registry())


def meaning(text):
    """The parameters of each candidate, by dataset, method and task."""
    return {
        (c.dataset.title, c.method.title, c.task.title): list(map(parameters, c.method.candidates))
        for c in read(text).experiments[0].cells
    }


def test_defaults_per_dataset_sweep_and_select():
    cells = meaning(SUITE)

    def values(dataset, method, *names):
        return [tuple(c[name] for name in names) for c in cells[dataset, method, "clustering"]]

    assert values("digits", "deepwalk", "dim") == [(64,)]
    assert values("digits", "dgi", "dim", "lr", "patience") == [(128, 0.001, None)]
    assert values("blocks", "dgi", "dim") == [(512,)]
    assert values("digits", "spectral (dim=5)", "dim") == [(5,)]
    assert len(set(values("digits", "gic", "alpha", "epochs"))) == 4
    assert cells["digits", "common-neighbours", "link-prediction"] == []
    assert len(cells) == 2 * (6 * 3 + 4)


@pytest.mark.parametrize(
    "saved",
    [
        SUITE.replace("\n", "\r\n"),
        SUITE.encode("utf-8-sig"),
        SUITE.encode("utf-16"),
        "# My suite\n---\n\n" + SUITE.replace("\n", "  \n\n"),
        SUITE.replace("deepwalk", "DeepWalk")
        .replace("methods:", "Methods:")
        .replace("ratio", "RATIO"),
        SUITE.replace("link-prediction", "link_prediction").replace("per_dataset", "per-dataset"),
        SUITE.replace("1e-3", "'0.001'").replace("128", '"128"').replace("null", "~"),
        SUITE.replace("      - features\n", "      -\n      - name: features\n"),
    ],
    ids=["crlf", "bom", "utf-16", "spacing", "case", "separators", "quoted", "blank-item"],
)
def test_as_people_save_it(saved):
    assert meaning(saved) == meaning(SUITE)


@pytest.mark.parametrize("label", ["695e0514", "no", "007", "null-model", "1.10"])
def test_labels_stay_text(label):
    assert (label, "features", "clustering") in meaning(SUITE.replace("blocks", label))


@pytest.mark.parametrize(
    ("right", "wrong", "line", "message"),
    [
        ("deepwalk", "depwalk", 10, "unknown method 'depwalk'. Did you mean 'deepwalk'"),
        ("- digits", "- digit", 6, "Did you mean 'digits'"),
        ("- link-prediction", "- links-prediction", 17, "Did you mean 'link-prediction'"),
        ("patience", "patiance", 12, "Did you mean 'patience'"),
        ("seeds", "seed", 2, "Did you mean 'seeds'"),
        ("{dim: 64}", "{dims: 64}", 8, "Did you mean 'dim'"),
        ("{blocks:", "{block:", 12, "Did you mean 'blocks'"),
        ("split: ratio", "split: ration", 16, "Did you mean 'ratio'"),
        ("metric: nmi", "metric: nim", 20, "Did you mean 'nmi'"),
        ("x: dim", "x: lr", 22, "unknown swept parameter"),
        ("dim: 128", "dim: wide", 12, 'dim of dgi cannot be "wide": expected a valid integer'),
        ("dim: 128", "dim: 1.5", 12, "dim of dgi cannot be"),
        ("dim: 128", "dim: true", 12, "dim of dgi cannot be"),
        ("dim: 128", "dim: 0", 12, "greater than 0"),
        ("1e-3", ".nan", 12, "lr of dgi cannot be"),
        ("1e-3", "0,001", 12, "unknown key of dgi '001'"),
        ("0.25, 0.5", "0.25, 5", 13, "less than or equal to 1"),
        ("train: 0.1", "train: 10", 16, "less than 1"),
        ("[0.5, 0.01]", "53.5", 20, "which is a fraction"),
        ("dim: 128", "dim: 128, dim: 8", 12, "'dim' is given twice"),
        ("- features", "- deepwalk", 11, "listed twice"),
        ("[2, 5]", "2", 14, "takes a list"),
        ("communities: 4", "p: 0.5, degree: 3", 7, "either p or degree"),
        ("communities: 4", "size: 100000000", 7, "the limit is"),
        (", select_by: link-prediction", "", 18, "give it select_by"),
        ("select_by: link-prediction", "select_by: clustering", 18, "no validation data"),
        ("name: mine", "name: ../mine", 1, "names its results folder"),
        ("seeds: 3", "seeds: 3000000", 4, "the limit is 1,000,000"),
        ("    defaults", "\tdefaults", 8, "use spaces, not tabs"),
        ("seeds: 3", "seeds: 3\nplugins: [absent.py]", 3, "absent.py does not exist"),
    ],
)
def test_faults_name_the_file_and_line(right, wrong, line, message):
    assert right in SUITE
    with pytest.raises(InputError) as caught:
        read(SUITE.replace(right, wrong, 1))
    assert str(caught.value).startswith(f"s.yaml:{line}: ")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the suite is empty"),
        ("- a", "must be a mapping"),
        ("name: x", "needs 'experiments'"),
        (b"name: \x00\x01", "s.yaml:1: not text"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        ("[" * 40 + "]" * 40, "more than 32 levels"),
        ("[" * 5000, "more than 32 levels"),
        ("a: &a [*a]", "more than 32 levels"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(12)),
            "200,000 values",
        ),
    ],
    ids=lambda value: str(value)[:16],
)
def test_files_that_are_no_suite(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_tag_runs_no_code():
    with pytest.raises(InputError):
        read(SUITE.replace("seeds: 3", "seeds: !!python/object/apply:os.mkdir [made]"))
    assert not Path("made").exists()


@pytest.mark.parametrize("name", bundled_suites())
def test_bundled_suites_are_valid(name):
    assert load_suite(bundled_suites()[name], Registry()).name == name
