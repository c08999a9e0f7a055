"""A pretrained sentence encoder against its exports. Each planted fault shows its cause.

Run `pytest -rP examples/exports`. The models are downloaded from the Hugging Face Hub.
"""

import onnx
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download

from pytest_accuracy import AccuracyError

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["The export was made last week.", "Is it still right?"]


def original(**config):
    return transformers.AutoModel.from_pretrained(NAME, add_pooling_layer=False, **config).eval()


def published():
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")


@pytest.fixture(scope="module")
def tokens():
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    return dict(tokenizer(TEXTS, padding=True, return_tensors="pt"))


def first_cause(accuracy, tokens):
    with pytest.raises(AccuracyError) as failure:
        accuracy.compare(**tokens)
    print(failure.value)
    return failure.value.result.root_causes[0]


@pytest.mark.accuracy(baseline=original, target=published)
def test_published_onnx(accuracy, tokens):
    accuracy.compare(**tokens)


def with_wrong_softmax():
    model = onnx.load(published())
    softmax = [node for node in model.graph.node if node.op_type == "Softmax"][3]
    softmax.attribute[0].i = 2
    return model


@pytest.mark.accuracy(baseline=original, target=with_wrong_softmax)
def test_onnx_with_a_planted_axis(accuracy, tokens):
    cause = first_cause(accuracy, tokens)
    assert (cause.status, cause.modules) == ("validated", ["encoder.layer.3.attention.self"])


@pytest.mark.accuracy(baseline=original)
def test_program_with_a_planted_activation(accuracy, tokens):
    program = torch.export.export(original(hidden_act="gelu_pytorch_tanh"), (), tokens)
    cause = first_cause(accuracy.using(target=program), tokens)
    assert (cause.status, cause.values[0].name) == ("validated", "approximate")


def service():
    """A function that takes NumPy arrays. The planted fault is that it drops the mask."""
    model = original()

    def embed(input_ids, token_type_ids, attention_mask):
        return model(torch.tensor(input_ids))

    return embed


@pytest.mark.accuracy(baseline=original, target=service)
def test_function_with_a_planted_omission(accuracy, tokens):
    assert first_cause(accuracy, tokens).kind == "only_outputs"
