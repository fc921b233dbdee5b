"""`fit`, `Model` and the model's file, as the author of a plugin meets them."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import benchkit
from benchkit import Context, InputError, Skip, fit_model, load_model, testing

from ..helpers import command, saved
from ..methods.small import blocks, labels_of, small
from ..project.test_project import blocks as code_blocks

GRAPH = blocks()


class Shared(benchkit.Model):
    def __init__(self, adjacency):
        self.adjacency = adjacency

    def score_pairs(self, sources, targets):
        return self.adjacency[sources].multiply(self.adjacency[targets]).sum(axis=1)


class Neighbours(benchkit.Method):
    name = "neighbours"

    def fit(self, graph, context):
        return Shared(graph.adjacency)


class Plain(benchkit.Method):
    name = "plain"

    def embed(self, graph, context):
        return np.full((graph.num_nodes, 1), context.labels is None)


def test_a_method_needs_embed_or_fit():
    class Neither(benchkit.Method):
        name = "neither"

    with pytest.raises(InputError, match="Neither must define embed or fit"):
        fit_model(Neither(), GRAPH)


def test_a_model_has_the_abilities_that_it_defines():
    model = fit_model(Neighbours(), benchkit.Graph.from_edges([(0, 1), (1, 2)], 3))
    assert model.abilities == {"score_pairs"}
    assert model.score_pairs([0, 0], [2, 1]).tolist() == [1, 0]
    with pytest.raises(Skip, match="neighbours cannot predict labels: it can score pairs"):
        model.predict()
    with pytest.raises(Skip, match="cannot embed"):
        model.embed()
    for sources, targets in ([0], [3]), ([-1], [0]), ([0.5], [0]), ([0, 1], [0]):
        with pytest.raises(InputError):
            model.score_pairs(sources, targets)
    testing.assert_conforms(Neighbours())


@pytest.mark.parametrize(("scores", "complaint"), [([np.nan], "NaN"), ([1, 2], "each of 1 pairs")])
def test_wrong_scores_are_refused(scores, complaint, monkeypatch):
    monkeypatch.setattr(Shared, "score_pairs", lambda *_: scores)
    with pytest.raises(InputError, match=complaint):
        fit_model(Neighbours(), GRAPH).score_pairs([0], [1])


def test_fit_must_return_a_model(monkeypatch):
    monkeypatch.setattr(Neighbours, "fit", lambda *_: np.ones(3))
    with pytest.raises(InputError, match=r"returned ndarray, not benchkit\.Model"):
        fit_model(Neighbours(), GRAPH)


def test_a_helper_called_fit_is_refused():
    class Old(benchkit.Method):
        name = "old"

        def fit(self, graph, context):
            return np.ones((graph.num_nodes, 1))

        def embed(self, graph, context):
            return 2 * self.fit(graph, context)

    class OldSupervised(benchkit.Supervised):
        name = "old-supervised"

        def fit(self, flags):
            return flags.sum(axis=0)

        def predict(self, graph, labels, context):
            return np.tile(self.fit(labels.train_flags), (graph.num_nodes, 1))

    with pytest.raises(InputError, match="If it is a helper of embed, give it another name"):
        fit_model(Old(), GRAPH)
    with pytest.raises(InputError, match="give a helper another name"):
        fit_model(OldSupervised(), GRAPH, Context(labels=labels_of(GRAPH)))


def test_a_supervised_method_needs_predict_alone():
    class Counting(benchkit.Supervised):
        name = "counting"

        def predict(self, graph, labels, context):
            return np.tile(labels.train_flags.sum(axis=0), (graph.num_nodes, 1))

    model = fit_model(Counting(), GRAPH, Context(labels=labels_of(GRAPH)))
    assert model.abilities == {"predict"}
    assert (model.predict() == 5).all()
    with pytest.raises(Skip, match="needs labels"):
        fit_model(Counting(), GRAPH)


def test_fit_is_called_however_it_makes_its_model_and_no_embed_is_passed_over_in_silence():
    def make():
        return Shared(GRAPH.adjacency)

    class Both(Plain):
        def fit(self, graph, context):
            return make()

    class Negated(type(small("features"))):
        def embed(self, graph, context):
            return -super().embed(graph, context)

    assert fit_model(Both(), GRAPH).abilities == {"score_pairs"}
    with pytest.raises(InputError, match="Negated defines embed, which the fit of"):
        fit_model(Negated(), GRAPH)


@pytest.mark.parametrize(("members", "mean"), [({}, 1), ({"scale_weights": False}, 30)])
def test_weights_are_scaled_unless_a_method_says_otherwise(members, mean):
    graph = benchkit.Graph.from_edges([(0, 1), (1, 2)], 3, weights=[15, 45])
    assert fit_model(type("Mine", (Plain,), members)(), graph).graph.adjacency.data.mean() == mean


def test_labels_reach_only_a_method_that_needs_them():
    assert fit_model(Plain(), GRAPH, Context(labels=labels_of(GRAPH))).embed().vectors.all()


def test_the_manuals_examples_run():
    first, *plugins = code_blocks("docs/models.md", "python")
    fit_model(small("dgi"), replace(GRAPH, features=GRAPH.features[:, :2])).save("dgi.model")
    exec(first, names := {})
    assert names["vectors"].shape == (3, 6)
    for code, name in zip(plugins, ["centred", "smooth"], strict=True):
        hook = f"@benchkit.hookimpl\ndef benchkit_methods(): return [{name.title()}]\n"
        file = saved(f"{name}.py", f"{code}\n{hook}")
        command(f"check {name} --plugin {file}")
        command(f"embed digits --method {name} --plugin {file} --save-model m --out a.csv")
        assert "nknown method" in command("embed digits --model m --out b.csv", 2)
        command(f"embed digits --model m --plugin {file} --out b.csv")
        assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()


@dataclass(frozen=True)
class Local(type(small("propagated"))):
    name = "local"


def test_a_method_without_a_file_is_given_as_its_class():
    fit_model(Local(steps=3), GRAPH).save("m")
    assert load_model("m", [Local]).method == Local(steps=3)


def rewritten(changes=(), **arrays):
    fit_model(small("dgi"), GRAPH).save("m.npz")
    content = dict(np.load("m.npz"))
    header = json.loads(content["header"].tobytes()) | dict(changes)
    np.savez("m.npz", **content | arrays | {"header": np.bytes_(json.dumps(header))})
    return "m.npz"


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"format": 3}, "format 3"),
        ({"revision": 0}, "revision 0 of dgi"),
        ({"method": "gone"}, "gone"),
        ({"parameters": {"dim": -1}}, "parameters that dgi does not take"),
        ({"parameters": {"dim": 7}}, "weights do not fit"),
        ({"input": {}}, "damaged"),
        ({"arrays": ["model/lost"]}, "damaged"),
        (
            {"method": "command", "parameters": {"arguments": ["{edges}"], "directory": "."}},
            "restore",
        ),
    ],
)
def test_a_file_that_does_not_match_is_refused(changes, complaint):
    with pytest.raises(InputError, match=complaint):
        load_model(rewritten(changes)).embed(GRAPH)


def test_a_pickle_in_the_file_is_not_opened():
    with pytest.raises(InputError, match="allow_pickle"):
        load_model(rewritten(**{"model/slope": np.array([{}])}))


def test_damage_is_refused_or_harmless():
    model = fit_model(small("dgi"), GRAPH)
    model.save("m")
    whole, refused = Path("m").read_bytes(), 0
    for place in range(0, len(whole), 97):
        with pytest.raises(InputError, match="damaged"):
            load_model(saved("cut", whole[:place]))
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        try:
            vectors = (
                load_model(saved("flipped", flipped), [type(model.method)]).embed(GRAPH).vectors
            )
        except InputError:
            refused += 1
        else:  # zip's dates and the like
            assert (vectors == model.embed().vectors).all()
    assert refused > 20


def test_wrong_calls_are_input_errors():
    model = fit_model(small("features"), GRAPH)
    for call in (
        lambda: load_model("nowhere"),
        lambda: fit_model("dgi", GRAPH),
        lambda: model.embed(GRAPH.adjacency),
        lambda: replace(model, graph=None).embed(),
    ):
        with pytest.raises(InputError):
            call()


def test_models_import_neither_torch_nor_the_engine():
    program = (
        "import sys, benchkit._models, benchkit_plugins.methods.dmc\n"
        "print([name for name in ('torch', 'benchkit._engine') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
