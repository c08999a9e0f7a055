"""A pretrained sentence encoder in int8: within a budget, over one, and with a planted fault.

Run `pytest -rP examples/quantisation`. The model is downloaded from the Hugging Face Hub.
"""

import pytest
import torch
import transformers
from torch.ao.quantization import quantize_dynamic

from pytest_accuracy import AccuracyError, Tolerance

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["Eight bits are enough for most layers.", "But for which?"]


def original():
    return transformers.AutoModel.from_pretrained(NAME, add_pooling_layer=False).eval()


def int8(left_out=()):
    model = original()
    layers = {name for name, each in model.named_modules() if isinstance(each, torch.nn.Linear)}
    return quantize_dynamic(model, layers - set(left_out))


@pytest.fixture(scope="module")
def tokens():
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    return dict(tokenizer(TEXTS, padding=True, return_tensors="pt"))


def failure_of(accuracy, tokens):
    with pytest.raises(AccuracyError) as failure:
        accuracy.compare(**tokens)
    print(failure.value)
    return failure.value.result


@pytest.mark.accuracy(baseline=original, target=int8, tolerance=Tolerance(output=0.15))
def test_keeping_the_advised_layers_in_float(accuracy, tokens):
    layers = failure_of(accuracy, tokens).quantised
    advised = [each.target_module for each in layers if each.keep_in_float]
    accuracy.using(target=int8(left_out=advised)).compare(**tokens)


def with_wrong_zero_point():
    model = int8()
    layer = model.encoder.layer[4].attention.self.value
    weight = layer.weight()
    numbers = weight.q_scale(), weight.q_zero_point() + 1
    wrong = torch._make_per_tensor_quantized_tensor(weight.int_repr(), *numbers)
    layer.set_weight_bias(wrong, layer.bias())
    return model


@pytest.mark.accuracy(
    baseline=original, target=with_wrong_zero_point, tolerance=Tolerance(output=0.5)
)
def test_a_planted_zero_point_fails_within_the_budget(accuracy, tokens):
    result = failure_of(accuracy, tokens)
    assert result.outputs[0].within_limit
    assert (result.root_causes[0].kind, result.root_causes[0].status) == ("zero_point", "validated")
