"""Quantised targets: the budget, the costly layers, and bugs that hide in the noise."""

import ast
import re

import numpy as np
import onnx
import pytest
import torch
from onnxruntime import quantization as ort
from torch import nn
from torch.ao import quantization as ao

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
    with_initializer,
)

pytestmark = pytest.mark.filterwarnings("ignore")
LOOSE = {"tolerance": Tolerance(output=0.5)}


def by_ao(model, left_out=()):
    linear = (name for name, each in model.named_modules() if isinstance(each, nn.Linear))
    return ao.quantize_dynamic(model, set(linear) - set(left_out))


def by_torchao(model, left_out=()):
    from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

    def is_chosen(module, name):
        return isinstance(module, nn.Linear) and name not in left_out

    quantize_(model, Int8DynamicActivationInt8WeightConfig(), is_chosen)
    return model


@pytest.fixture
def by_onnx(exported, tmp_path):
    def quantise(dynamo=False, left_out=()):
        path = tmp_path / f"int8-{len(left_out)}.onnx"
        model = onnx.load(exported(Encoder, dynamo))
        del model.graph.value_info[:]
        # Products of signed weights may overflow on a CPU without VNNI.
        ort.quantize_dynamic(
            model, path, weight_type=ort.QuantType.QUInt8, nodes_to_exclude=left_out
        )
        return path

    return quantise


@pytest.fixture(params=["torch.ao", "torchao", "older onnx", "dynamo onnx"])
def quantise(request, by_onnx):
    if "onnx" in request.param:
        return lambda left_out=(): by_onnx("dynamo" in request.param, left_out)
    backend = by_ao if request.param == "torch.ao" else by_torchao
    return lambda left_out=(): backend(built(Encoder), left_out)


def test_the_advised_budget_and_the_advised_layers_both_pass(quantise):
    target = quantise()
    result = failure(checker(Encoder, target).compare, IDS)
    cause, error = only_cause(result), max(each.error for each in result.outputs)
    assert (cause.kind, cause.proof) == ("quantised", "place")
    budget = float(re.search(r"Tolerance\(output=([\d.]+)\)", cause.fix.hint)[1])
    passed = checker(Encoder, target, tolerance=Tolerance(output=budget)).compare(IDS)
    assert passed.warnings == []
    assert all(0.1 < each.own_error / each.expected_error < 2 for each in passed.quantised)

    tight = {"tolerance": Tolerance(output=0.6 * error)}
    result = failure(checker(Encoder, target, **tight).compare, IDS)
    cause, costs = only_cause(result), [each.output_cost for each in result.quantised]
    assert (cause.kind, cause.status) == ("over_budget", "validated")
    assert costs == sorted(costs, reverse=True)
    assert 0 < sum(each.keep_in_float for each in result.quantised) < len(costs)
    names = ast.literal_eval(re.search(r"\[.*\]", cause.fix.hint)[0])
    checker(Encoder, quantise(names), **tight).compare(IDS)


def test_the_layer_with_an_outlier_costs_most():
    def model():
        model = built(Encoder)
        model.embed.weight.data[:, 0] = 0
        model.blocks[0].norm.weight.data[0] = 0
        model.blocks[0].up.weight.data[0, 0] = 8
        return model

    result = failure(Accuracy(baseline=model, target=lambda: by_ao(model())).compare, IDS)
    assert result.quantised[0].module == "blocks.0.up"


def spoil_ao(scale=1, shift=0, bias=0):
    model = by_ao(built(Encoder))
    layer = model.blocks[1].up
    weight = layer.weight()
    numbers = scale * weight.q_scale(), weight.q_zero_point() + shift
    weight = torch._make_per_tensor_quantized_tensor(weight.int_repr(), *numbers)
    layer.set_weight_bias(weight, layer.bias().detach() + bias)
    return model


def spoil_torchao():
    from torchao.quantization import Int8WeightOnlyConfig, quantize_

    quantize_(model := built(Encoder), Int8WeightOnlyConfig())
    model.blocks[1].up.weight.scale[3] *= 1.1
    return model


@pytest.mark.parametrize(
    ("spoil", "kind", "words"),
    [
        (lambda: spoil_ao(shift=1), "zero_point", "off by +1"),
        (lambda: spoil_ao(scale=1.05), "quantisation_scale", "1.05 times"),
        (lambda: spoil_ao(bias=0.002), "weight_shifted", "bias"),
        (spoil_torchao, "quantisation_scale", "1.1 times"),
    ],
)
def test_a_wrong_weight_fails_within_the_budget(spoil, kind, words):
    target = spoil()
    before = target(torch.tensor(IDS))["hidden"]
    result = failure(checker(Encoder, target, **LOOSE).compare, IDS)
    cause = only_cause(result)
    assert all(each.within_limit for each in result.outputs)
    assert (cause.kind, cause.status, cause.modules) == (kind, "validated", ["blocks.1.up"])
    assert words in cause.summary
    assert torch.equal(target(torch.tensor(IDS))["hidden"], before)
    checker(Encoder, target, layers=False, **LOOSE).compare(IDS)


def test_a_zero_point_that_is_off_by_one_in_onnx(by_onnx):
    def is_wanted(stored):
        return stored.name.startswith("onnx::MatMul") and stored.name.endswith("zero_point")

    model, _ = with_initializer(by_onnx(), is_wanted, lambda point: point - np.uint8(1))
    cause = only_cause(failure(checker(Encoder, model, **LOOSE).compare, IDS))
    assert (cause.kind, cause.status) == ("zero_point", "validated")
    assert "off by -1" in cause.summary


def test_a_bug_in_a_float_layer_fails_within_the_budget():
    result = failure(checker(Encoder, by_ao(built(Encoder, eps=1e-3)), **LOOSE).compare, IDS)
    cause = only_cause(result)
    assert (cause.status, cause.modules) == ("validated", ["blocks.0.norm", "blocks.1.norm"])


def test_a_layer_that_is_noisier_than_its_steps_fails_within_the_budget():
    target = by_ao(built(Encoder))
    layer = target.blocks[0].key
    layer.forward = lambda x, right=layer.forward: 1.2 * right(x)
    cause = only_cause(failure(checker(Encoder, target, **LOOSE).compare, IDS))
    assert (cause.kind, cause.modules) == ("quantised_kernel", ["blocks.0.key"])


def test_two_equally_quantised_models_need_no_budget():
    accuracy = Accuracy(baseline=by_ao(built(Encoder)), target=by_ao(built(Encoder)))
    assert accuracy.compare(IDS).outputs[0].bit_exact


def test_a_recurrent_layer_and_an_embedding():
    class Tagger(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed, self.lstm = nn.Embedding(50, 16), nn.LSTM(16, 16, batch_first=True)

        def forward(self, ids):
            return self.lstm(self.embed(ids))[0]

    kinds = {
        nn.Embedding: ao.float_qparams_weight_only_qconfig,
        nn.LSTM: ao.default_dynamic_qconfig,
    }
    target = ao.quantize_dynamic(built(Tagger), kinds)
    result = checker(Tagger, target, **LOOSE).compare(IDS)
    assert ([each.module for each in result.quantised], result.warnings) == (["embed", "lstm"], [])
    assert only_cause(failure(checker(Tagger, target).compare, IDS)).proof == "place"


class Plain(nn.Sequential):
    def __init__(self):
        stem = ConvNet().stem
        super().__init__(*stem, nn.ReLU(), nn.Flatten(), nn.Linear(512, 16))


def statically_by_ao():
    model = ao.QuantWrapper(ao.fuse_modules(built(Plain), [["0", "1", "2"]])).eval()
    model.qconfig = ao.get_default_qconfig(torch.backends.quantized.engine)
    ao.prepare(model, inplace=True)(torch.tensor(IMAGES))
    return ao.convert(model)


@pytest.mark.parametrize("backend", ["torch.ao", "onnx"])
def test_a_static_model_is_gated_and_ranked_and_says_what_was_left(backend, exported, tmp_path):
    kind, target = Plain, tmp_path / "static.onnx"
    if backend == "onnx":

        class Reader(ort.CalibrationDataReader):
            batches = iter([{"input.1": IMAGES}])

            def get_next(self):
                return next(self.batches, None)

        kind, unsigned = ConvNet, ort.QuantType.QUInt8
        ort.quantize_static(
            exported(kind, False), target, Reader(), activation_type=unsigned, weight_type=unsigned
        )
    else:
        target = statically_by_ao()
    result = failure(checker(kind, target).compare, IMAGES)
    assert only_cause(result).kind == "quantised"
    assert all(each.own_error < 0.05 and each.output_cost < 0.05 for each in result.quantised)
    (warning,) = checker(kind, target, **LOOSE).compare(IMAGES).warnings
    assert "between its layers" in warning


def test_explore_and_recordings_keep_to_the_budget(pytester):
    pytester.makepyfile("""
        import pytest
        from pytest_accuracy import Tolerance
        from tests.exports.nets import IDS, Encoder, built
        from tests.exports.test_quantised import spoil_ao

        @pytest.mark.parametrize(("budget", "shift"), [(0.2, 0), (1e-3, 0), (0.2, 1)])
        @pytest.mark.accuracy(baseline=lambda: built(Encoder))
        def test_int8(accuracy, budget, shift):
            target = spoil_ao(shift=shift)
            accuracy.using(target=target, tolerance=Tolerance(output=budget)).compare(IDS)
    """)
    for flag in ("--accuracy-record", "--accuracy-baseline=recorded"):
        pytester.runpytest(flag).assert_outcomes(passed=1, failed=2)
        assert "Quantised layers" in (pytester.path / "out/report.html").read_text()
    target = by_ao(built(Encoder))
    checker(Encoder, target, cases=4, **LOOSE).explore(IDS)
