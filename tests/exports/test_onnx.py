"""ONNX files from both of torch's exporters, layer by layer."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, Tolerance
from tests.exports.nets import (
    IDS,
    IMAGES,
    ConvNet,
    Encoder,
    built,
    checker,
    failure,
    only_cause,
    with_attribute,
    with_initializer,
)

pytestmark = pytest.mark.filterwarnings("ignore")
both_exporters = pytest.mark.parametrize("dynamo", [False, True], ids=["older", "dynamo"])


@both_exporters
@pytest.mark.parametrize(("kind", "inputs"), [(Encoder, IDS), (ConvNet, IMAGES)])
def test_every_layer_of_a_right_export_is_compared(exported, dynamo, kind, inputs):
    result = checker(kind, exported(kind, dynamo)).compare(inputs)
    assert (result.compared, result.warnings) == (result.total, [])
    assert result.target.versions["onnxruntime"] == onnxruntime.__version__


@both_exporters
@pytest.mark.parametrize(
    ("operator", "name", "value", "module", "right"),
    [
        ("LayerNormalization", "epsilon", 1e-3, "blocks.1.norm", "1e-5"),
        ("Softmax", "axis", 1, "blocks.1", "-1"),
        ("Gelu", "approximate", "tanh", "blocks.1.act", '"none"'),
    ],
)
def test_a_wrong_attribute_is_named(exported, dynamo, operator, name, value, module, right):
    model, node = with_attribute(exported(Encoder, dynamo), operator, name, value)
    cause = only_cause(failure(checker(Encoder, model).compare, IDS))
    assert (cause.status, cause.modules) == ("validated", [module])
    assert node in cause.summary
    assert (cause.values[0].name, cause.values[0].baseline) == (name, right)


@both_exporters
@pytest.mark.parametrize(
    ("kind", "inputs", "shape", "change", "module"),
    [
        (Encoder, IDS, [32, 32], np.transpose, "blocks.1.key"),
        (ConvNet, IMAGES, [8, 8, 3, 3], lambda kernel: 1.01 * kernel, "conv"),
        (ConvNet, IMAGES, [8, 8, 3, 3], lambda kernel: kernel[:, :, ::-1], "conv"),
    ],
)
def test_a_wrong_weight_is_named(exported, dynamo, kind, inputs, shape, change, module):
    model, name = with_initializer(exported(kind, dynamo), lambda it: it.dims == shape, change)
    cause = only_cause(failure(checker(kind, model).compare, inputs))
    assert (cause.status, cause.domain, cause.modules[0]) == ("validated", "checkpoint", module)
    assert f"initializer {name} of the node" in cause.summary


def test_a_constant_that_the_baseline_never_states_is_solved_for(tmp_path):
    class Scaled(nn.Module):
        def __init__(self, factors):
            super().__init__()
            self.linear, self.factors = nn.Linear(8, 8), factors

        def forward(self, x):
            x = self.linear(x)
            for factor in self.factors:
                x = x * factor
            return x

    path = tmp_path / "scaled.onnx"
    torch.onnx.export(built(Scaled, factors=[0.9]), (torch.tensor(IMAGES),), path, dynamo=False)
    accuracy = Accuracy(baseline=built(Scaled, factors=[0.7, 0.5]), target=path)
    cause = only_cause(failure(accuracy.compare, IMAGES))
    assert (cause.status, cause.values[0].baseline) == ("validated", "0.35")


def test_outputs_under_each_others_names_fail(exported):
    model = onnx.load(exported(Encoder, False))
    swapped = {"hidden": "logits", "logits": "hidden"}
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [swapped.get(each, each) for each in names]
    for output in model.graph.output:
        output.name = swapped[output.name]
    assert failure(checker(Encoder, model).compare, IDS).verdict == "fail"


def test_an_output_that_the_export_left_out_is_a_warning(exported):
    model = onnx.load(exported(Encoder, False))
    del model.graph.output[1]
    (warning,) = checker(Encoder, model).compare(IDS).warnings
    assert "logits" in warning


class Skewed(onnxruntime.InferenceSession):
    """As a provider or a fusion that changes the result."""

    def run(self, *args):
        return [1.01 * each for each in super().run(*args)]


def test_the_session_itself_has_the_last_word(exported):
    session = Skewed(exported(ConvNet, False))
    result = failure(checker(ConvNet, session).compare, IMAGES)
    assert result.outputs[0].error == pytest.approx(0.01, rel=0.01)
    assert (only_cause(result).kind, only_cause(result).status) == ("compiled", "suspected")
    checker(ConvNet, session, tolerance=Tolerance(output=0.011)).compare(IMAGES)
    failure(checker(ConvNet, session, tolerance=Tolerance(output=0.009)).compare, IMAGES)


def test_a_graph_without_module_names_is_judged_by_its_outputs(exported):
    model = onnx.load(exported(ConvNet, False))
    for node in model.graph.node:
        node.name = ""
    result = checker(ConvNet, model).compare(IMAGES)
    assert (result.headline, result.warnings) == ("only the outputs compared", [])
    assert failure(checker(ConvNet, model).compare, IMAGES[:1]).verdict == "error"


def test_control_flow_and_a_layer_that_is_called_in_a_row(tmp_path):
    @torch.jit.script
    def gated(x):
        return x * 2 if bool(x.sum() > 0) else x - 1

    class Looping(nn.Module):
        def __init__(self):
            super().__init__()
            self.step = nn.Sequential(nn.Linear(8, 8), nn.Tanh())

        def forward(self, x):
            return gated(self.step(self.step(x)))

    path = tmp_path / "looping.onnx"
    torch.onnx.export(built(Looping), (torch.tensor(IMAGES),), path, dynamo=False)
    assert checker(Looping, path).compare(IMAGES).compared >= 5


def test_explore_finds_a_size_that_tracing_has_fixed(exported, tmp_path):
    class Mean(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed = nn.Embedding(50, 8)

        def forward(self, ids):
            return self.embed(ids).sum(1) / len(ids[0])

    checker(Encoder, exported(Encoder, False), cases=4).explore(IDS)
    path, sizes = tmp_path / "mean.onnx", {"input_names": ["ids"], "dynamic_axes": {"ids": [0, 1]}}
    torch.onnx.export(built(Mean), (torch.tensor(IDS),), path, dynamo=False, **sizes)
    checker(Mean, path).compare(IDS)
    assert failure(checker(Mean, path).explore, IDS).verdict == "fail"


def test_evaluate_traces_a_fallen_metric_to_a_node(exported):
    ids = np.random.default_rng(1).integers(0, 50, (200, 7))
    data = [(ids, built(Encoder)(torch.tensor(ids))["logits"].argmax(-1).numpy())]
    path = exported(Encoder, False)
    checker(Encoder, path).evaluate(data, predict=lambda outputs: outputs["logits"])
    model, _ = with_initializer(path, lambda it: it.dims == [4, 32], lambda rows: rows[::-1])
    result = failure(checker(Encoder, model).evaluate, data)
    assert (result.root_causes[0].status, result.root_causes[0].modules) == ("validated", ["head"])


def test_bad_files_and_inputs_get_clear_errors(exported, tmp_path):
    def error(target, *args, keywords={}, **kwargs):  # noqa: B006
        result = failure(checker(Encoder, target, **keywords).compare, *args, **kwargs)
        assert result.verdict == "error"
        return result.headline

    good, cut = exported(Encoder, True), tmp_path / "cut.onnx"
    cut.write_bytes(good.read_bytes()[:500])
    assert "does not exist" in error("nowhere.onnx", IDS)
    assert "cannot load the target" in error(cut, IDS)
    assert "was exported for [2, 7]" in error(good, IDS[:1])
    assert "leave weights='check'" in error(good, IDS, keywords={"weights": "copy"})
    assert "cannot be cast" in error(good, IDS, keywords={"dtype": "float64"})
    assert "which cannot be run" in error("model.pt", IDS)


def test_the_marker_takes_a_path_and_the_report_names_the_node(exported, pytester):
    model, node = with_attribute(exported(Encoder, False), "Softmax", "axis", 1)
    onnx.save(model, pytester.path / "encoder.onnx")
    pytester.makepyfile("""
        import pytest
        from tests.exports.nets import IDS, Encoder, built

        @pytest.mark.accuracy(baseline=lambda: built(Encoder), target="encoder.onnx")
        def test_export(accuracy):
            accuracy.compare(ids=IDS)
    """)
    for flags in (
        ["--accuracy-baseline=torch"],
        ["--accuracy-record"],
        ["--accuracy-baseline=recorded"],
    ):
        pytester.runpytest(*flags).stdout.fnmatch_lines([f"*{node} has axis = 1*"])
        assert node in (pytester.path / "out/report.html").read_text()
