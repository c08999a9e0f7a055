"""Exported programs, plain functions, TorchScript and MindIR as targets."""

import mindspore
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, Tolerance
from tests.exports.nets import IDS, IMAGES, ConvNet, Encoder, built, checker, failure, only_cause

pytestmark = pytest.mark.filterwarnings("ignore")


def program(**arguments):
    sizes = [{0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}]
    return torch.export.export(
        built(Encoder, **arguments), (torch.tensor(IDS),), {}, dynamic_shapes=sizes
    )


def test_every_layer_of_a_right_program_is_compared():
    right = program()
    for target in (right, right.module()):
        result = checker(Encoder, target).compare(ids=IDS)
        assert (result.compared, result.warnings) == (result.total, [])
    checker(Encoder, right, weights="random", cases=4).explore(IDS)


def test_two_faults_in_a_program_are_two_causes_with_their_lines():
    result = failure(checker(Encoder, program(scale=0.25, eps=1e-3)).compare, IDS)
    found = {(c.status, *c.modules, c.values[0].baseline) for c in result.root_causes}
    assert found == {
        ("validated", "blocks.0", "blocks.1", "0.2"),
        ("validated", "blocks.0.norm", "blocks.1.norm", "1e-5"),
    }
    assert any(
        "* self.scale" in c.excerpt.lines[c.excerpt.line - c.excerpt.first_line]
        for c in result.root_causes
    )
    assert result.remaining_gap < 1e-6


def test_a_program_that_was_exported_in_training_mode_is_left_as_it_was():
    exported = torch.export.export(built(ConvNet).train(), (torch.tensor(IMAGES),))
    before = exported.state_dict["norm.running_mean"].clone()
    result = failure(checker(ConvNet, exported).compare, IMAGES)
    assert (result.root_causes[0].status, result.root_causes[0].values[0].name) == (
        "validated",
        "training",
    )
    assert torch.equal(exported.state_dict["norm.running_mean"], before)


def as_function(factor):
    model = built(ConvNet)

    def predict(images):
        assert type(images) is np.ndarray
        return factor * model(torch.tensor(images)).detach().numpy()

    return predict


def test_a_function_is_judged_by_what_it_returns():
    result = checker(ConvNet, as_function(1)).compare(IMAGES)
    assert (result.headline, result.warnings) == ("only the outputs compared", [])
    cause = only_cause(failure(checker(ConvNet, as_function(1.01)).compare, IMAGES))
    assert (cause.status, cause.modules) == ("suspected", [""])
    assert "1.01 times" in cause.summary
    checker(ConvNet, as_function(1), cases=4).explore(IMAGES)


def test_a_function_may_be_the_baseline():
    Accuracy(baseline=lambda: as_function(1), target=built(ConvNet)).compare(IMAGES)
    accuracy = Accuracy(baseline=lambda: as_function(1.01), target=built(ConvNet))
    assert only_cause(failure(accuracy.compare, IMAGES)).kind == "only_outputs"


def test_a_function_in_the_place_of_its_factory_gets_advice():
    result = failure(Accuracy(baseline=built(ConvNet), target=as_function(1)).compare, IMAGES)
    assert "lambda: predict" in result.headline


def test_a_budget_gates_the_output_of_any_lossy_target():
    coarse = built(Encoder, eps=1e-2)
    for kind, target, inputs in ((ConvNet, as_function(1.001), IMAGES), (Encoder, coarse, IDS)):
        error = max(o.error for o in failure(checker(kind, target).compare, inputs).outputs)
        lenient = checker(kind, target, tolerance=Tolerance(output=1.05 * error))
        lenient.compare(inputs)
        failure(lenient.using(tolerance="auto").compare, inputs)
        failure(lenient.using(tolerance=Tolerance(output=0.95 * error)).compare, inputs)


def test_no_budget_allows_a_nan():
    accuracy = checker(ConvNet, as_function(np.nan), tolerance=Tolerance(output=1e9))
    assert failure(accuracy.compare, IMAGES).verdict == "fail"


def labelled():
    images = np.random.default_rng(1).standard_normal((64, 3, 8, 8), np.float32)
    return [(images, built(ConvNet)(torch.tensor(images)).argmax(-1).numpy())]


@pytest.mark.parametrize(
    "make",
    [
        lambda model: torch.jit.trace(model, torch.tensor(IMAGES)),
        lambda model: torch.jit.freeze(torch.jit.script(model)),
        lambda model: lambda images: model(torch.tensor(images)),
    ],
    ids=["traced", "frozen", "function"],
)
def test_opaque_targets_work_in_each_check(make):
    right, wrong = checker(ConvNet, make(built(ConvNet)), cases=3), built(ConvNet)
    assert right.compare(IMAGES).only_outputs
    right.explore(IMAGES)
    right.evaluate(labelled())
    wrong.head.weight.data.neg_()
    assert failure(checker(ConvNet, make(wrong)).evaluate, labelled()).verdict == "fail"


def test_a_mindir_graph(tmp_path):
    linear, dense = nn.Linear(8, 4), mindspore.nn.Dense(8, 4)
    for name in ("weight", "bias"):
        getattr(dense, name).set_data(mindspore.Tensor(getattr(linear, name).detach().numpy()))
    inputs = IMAGES[0, 0]
    mindspore.export(
        dense, mindspore.Tensor(inputs), file_name=str(tmp_path / "dense"), file_format="MINDIR"
    )
    cell = mindspore.nn.GraphCell(mindspore.load(str(tmp_path / "dense.mindir")))
    assert Accuracy(baseline=linear, target=cell).compare(inputs).only_outputs
    assert (
        failure(Accuracy(baseline=nn.Linear(8, 4), target=cell).compare, inputs).verdict == "fail"
    )
