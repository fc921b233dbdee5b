"""Asking a claim again with one choice changed."""

from pathlib import Path

import pytest

import benchkit
from benchkit import InputError

from ..report.folders import HOSTILE, graph, run, table, told

pytestmark = pytest.mark.runs

METHODS = [told("ours", 0.8, 0.801, 0.799), told("rival", 0.7, 0.702, 0.699), told("other", 0.5)]
CLAIMS = [
    {"method": "ours", "beats": "rival"},
    {"method": "ours", "near": 0.8},
    {"method": "ours", "beats": "other", "nudge": False},
]
CHOICES = {
    "a larger graph": {"datasets": {"size": 12}},
    "a better rival": {"Rival": {"scores": [0.9]}},
    "noise": {"rival": {"scores": [0.5, 0.99, 0.8]}, "methods": {"scores": [0.8]}},
}


def nudged(choices=CHOICES, options=None, **more):
    nudges = {"choices": choices, "datasets": ["g"]}
    suite = {"datasets": [graph(), graph("h")], "seeds": 4, "claims": CLAIMS, "nudges": nudges}
    return run(METHODS, options=options, **suite | more)


def test_a_verdict_says_which_choice_turns_it():
    results = nudged()
    assert [(a["verdict"], a["nudges"]) for a in table("out/claims.csv")] == [
        (
            "reproduced",
            "the same in 1 of 3; not reproduced with a better rival; undecided with noise",
        ),
        ("reproduced", ""),
        ("reproduced", "the same in 2 of 2"),
        *[("reproduced", "")] * 3,
    ]
    turned = next(a for a in table("out/nudges.csv") if a["nudges"] == "a better rival")
    assert turned["evidence"] == "0.800; lead over rival: -0.100 [-0.102, -0.098], n=3"

    frame = results.frame().query("metric == 'score'")
    assert frame.groupby("experiment").size().to_dict() == {"e": 3 * 2 * 4} | {
        f"e, with {choice}": 2 * 3 for choice in CHOICES
    }
    assert set(results.summary().experiment) == {"e"}
    page = Path("out/tables.md").read_text()
    assert "not reproduced with a better rival" in page
    assert "## e, with" not in page


def test_nudges_run_apart_and_one_that_has_not_run_agrees_with_nothing():
    nudged(options={"experiments": ["e"], "seeds": 1})
    first = table("out/claims.csv")[0]
    assert first["verdict"] == "undecided"
    assert first["nudges"] == f"the same in 0 of 3; not run with {', '.join(sorted(CHOICES))}"
    nudged(options={"experiments": ["nudges"], "seeds": 1})
    assert "0 of 3; one seed only with" in table("out/claims.csv")[0]["nudges"]
    frame = nudged(options={"experiments": ["nudges"], "seeds": 9}).frame()
    assert frame.groupby("experiment").seed.max().tolist() == [0, 2, 2, 2]
    nudged(claims=CLAIMS[:1])
    run(METHODS, claims=CLAIMS)
    assert not Path("out/nudges.csv").exists()


def test_a_choices_name_stays_text():
    nudged({name: {"rival": {"scores": [0.9]}} for name in HOSTILE[:4]}, {"seeds": 2})
    assert HOSTILE[0] not in Path("out/report.html").read_text("utf-8")
    assert "'=1+1" in [a["nudges"] for a in table("out/nudges.csv")]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"methods": {"step": 0}}, "'c' changes nothing that a claim is about"),
        ({"other": {"step": 1}}, "changes nothing"),
        ({"rivl": {"step": 1}}, "Did you mean 'rival'"),
        ({"methods": {"stp": 1}}, "Did you mean 'step'"),
        ({"methods": {"step": "far"}}, "step of told"),
    ],
)
def test_a_choice_that_cannot_be_made_is_refused_by_line(choice, message):
    with pytest.raises(InputError, match=rf"s.yaml:\d+: .*{message}"):
        nudged({"c": choice})


def test_a_dataset_may_have_fewer_seeds():
    suite = {"datasets": [graph(), graph("h")], "tie_margin": 0.2}
    run(METHODS[:2], options={"out": "all"}, **suite)
    results = run(METHODS[:2], most_seeds={"h": 2}, **suite)
    assert results.summary().seeds.tolist() == [3, 3, 2, 2]
    page = Path("out/tables.md").read_text()
    assert "Seeds: 3; 2 on h. Ties: within 0.2." in page
    assert "[n=2]" not in page
    assert "| rival | **0.700" in page
    assert benchkit.compare("all", "out").passed
