from pathlib import Path

import pytest

from benchkit import InputError

from ..report.folders import graph, run, table, told

pytestmark = pytest.mark.runs

METHODS = [
    told("steady", 0.80, 0.801, 0.799),
    told("lower", 0.70, 0.702, 0.699),
    told("noisy", 0.6, 0.95, 0.8),
    told("broken", 0.8, -1, 0.8),
    told("swept", 0.9, 0.91, 0.92, sweep={"step": [1, 3, 5]}),
]
PUBLISHED = [{"source": "s", "task": "echo", "metric": "score", "values": {"steady": {"g": 0.81}}}]
YES, NO, OPEN = "reproduced", "not reproduced", "undecided"
LOWER, HIGHER = "lower than published", "higher than published"
ABOVE, BELOW = "which is above our interval", "which is below our interval"


def test_each_kind_of_claim_gets_each_verdict():
    cases = [
        (YES, {"near": "Published"}),
        (NO, {"near": "published", "within": 0.005}),
        (OPEN, {"near": 0.82}),
        (OPEN, {"near": 0.8, "method": "noisy"}),
        (OPEN, {"near": 0.8, "method": "broken"}),
        (YES, {"beats": "lower"}),
        (YES, {"beats": "lower", "metric": "loss"}),
        (NO, {"beats": "lower", "by": 0.2}),
        (OPEN, {"beats": ["lower", "noisy"]}),
        (OPEN, {"beats": ["lower", "broken"]}),
        (NO, {"beats": ["broken", "steady"], "method": "lower"}),
        (YES, {"peaks": {"step": 3}, "method": "swept"}),
        (YES, {"peaks": {"step": "communities"}, "method": "swept"}),
        (NO, {"peaks": {"step": 5}, "method": "swept"}),
    ]
    run(METHODS, published=PUBLISHED, claims=[{"method": "steady"} | claim for _, claim in cases])
    answers = table("out/claims.csv")
    assert [answer["verdict"] for answer in answers] == [verdict for verdict, _ in cases]
    assert (
        answers[0]["evidence"] == "0.800 [0.798, 0.802], n=3, claimed to be within 0.02 of 0.810, "
        "which is above our interval"
    )
    assert answers[5]["evidence"] == "0.800; lead over lower: +0.100 [+0.098, +0.101], n=3"
    assert "### Claim: steady beats lower" in Path("out/tables.md").read_text()


@pytest.mark.parametrize(
    ("figures", "claim", "verdict", "evidence"),
    [
        ({"steady": 0.82}, {"near": "published"}, LOWER, ABOVE),
        ({"steady": 0.78}, {"near": "published"}, HIGHER, BELOW),
        ({"steady": 0.9}, {"near": "published"}, NO, ABOVE),
        ({"steady": 0.8}, {"near": "published"}, YES, "within 0.02 of 0.800"),
        ({"steady": 0.8, "lower": 0.7}, {"beats": "lower"}, YES, "published as +0.100"),
        ({"steady": 0.81, "lower": 0.7}, {"beats": "lower"}, YES, f"as +0.110, {ABOVE}"),
        ({"steady": 0.9, "lower": 0.7}, {"beats": "lower"}, LOWER, f"as +0.200, {ABOVE}"),
        ({"lower": 0.7}, {"beats": "lower", "published_lead": 0.01}, HIGHER, BELOW),
        ({"lower": 0.78}, {"beats": "lower"}, OPEN, "0.700 is far short of its published 0.780"),
        (
            {"steady": 0.8},
            {"beats": "lower", "published_lead": 0.01},
            OPEN,
            "0.790 that the paper implies",
        ),
        ({"lower": 0.78}, {"beats": "lower", "by": 0.2}, NO, "n=3"),
    ],
)
def test_a_score_and_a_lead_are_held_to_their_published_size(figures, claim, verdict, evidence):
    published = [PUBLISHED[0] | {"values": {name: {"g": x} for name, x in figures.items()}}]
    run(METHODS[:2], published=published, claims=[{"method": "steady"} | claim])
    (answer,) = table("out/claims.csv")
    assert answer["verdict"] == verdict
    assert answer["evidence"].endswith(evidence)


def test_no_training_means_every_control():
    methods = ["spectral", "random", "features", {"name": "features", "label": "cut", "width": 2}]
    claims = [{"method": "spectral", "beats": "Controls"}]
    run(methods, defaults={"dim": 2}, datasets=[graph(features=4)], claims=claims)
    assert table("out/claims.csv")[0]["claim"] == "spectral beats random, features, cut"


def test_one_seed_a_cell_not_run_and_a_stale_one_decide_nothing(capsys):
    claims = [{"method": "steady", "beats": "lower"}]
    only = {"seeds": 1, "datasets": ["g"], "quiet": False}
    run(METHODS[:2], datasets=[graph(), graph("h")], claims=claims, options=only)
    assert [(a["verdict"], a["evidence"]) for a in table("out/claims.csv")] == [
        (OPEN, "0.800; lead over lower: +0.100 from one seed"),
        (OPEN, "not run"),
    ]
    assert "undecided: steady beats lower (g: " in capsys.readouterr().out
    run([METHODS[0], told("lower", 0.1)], claims=claims, options={"methods": ["steady"]})
    assert table("out/claims.csv")[0]["evidence"].endswith("over lower: stale")
    run(METHODS[:1])
    assert not Path("out/claims.csv").exists()


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({}, "exactly one of"),
        ({"near": 0.8, "beats": "lower"}, "exactly one of"),
        ({"near": 0.8, "by": 0.1}, "'near' goes with 'within'"),
        ({"near": "high"}, "cannot be"),
        ({"near": "published", "method": "lower"}, "no published score for lower on g"),
        ({"beats": "lowr"}, "Did you mean 'lower'"),
        ({"beats": "steady"}, "nothing to compare steady with"),
        ({"beats": "lower", "datasets": ["cora"]}, "unknown dataset"),
        ({"near": 0.8, "published_lead": 0.1}, "published_lead goes with 'beats'"),
        ({"beats": "controls"}, "nothing to compare steady with"),
        ({"peaks": 3, "method": "swept"}, "one swept parameter and its value"),
        ({"peaks": {"step": 4}, "method": "swept"}, "step is never 4: it is 1, 3, 5"),
    ],
)
def test_a_claim_that_cannot_be_checked_is_refused_by_line(claim, message):
    with pytest.raises(InputError, match=rf"s.yaml:\d+: .*{message}"):
        run(METHODS, published=PUBLISHED, claims=[{"method": "steady"} | claim])


def test_no_claim_is_refuted_on_a_row_that_chose_its_last_checkpoint():
    """Of `told`, an epoch adds `gain` to the score."""
    methods = [told("rival", 0.9)]
    methods += [told(f"m{gain}", 0.5, gain=gain, select={"epochs": [1, 2]}) for gain in (0.1, -0.1)]
    run(methods, claims=[{"method": m["label"], "beats": "rival"} for m in methods[1:]])
    assert [row["verdict"] for row in table("out/claims.csv")] == ["undecided", "not reproduced"]
    rows = [x for x in Path("out/tables.md").read_text().splitlines() if x.startswith("| m")]
    assert [("[last]" in row) for row in rows if row.startswith(("| m0", "| m-"))][:2] == [
        True,
        False,
    ]
