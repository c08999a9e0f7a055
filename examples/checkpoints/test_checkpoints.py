"""distilgpt2's weights for a MindSpore port, converted by the plugin and by hand.

pytest examples/checkpoints --accuracy-mode=fix

The converter that is written by hand has a planted fault, so its test fails, and fix mode writes a
corrected checkpoint.
"""

import mindspore
import numpy as np
import pytest
from gpt import GPT
from transformers import AutoModel

IDS = np.array([[464, 2106, 286, 262, 1748, 6140, 351, 257]])
LAYERS = {
    "ln_1": "attention_norm", "attn.c_proj": "attention.out", "ln_2": "mlp_norm",
    "mlp.c_fc": "up", "mlp.c_proj": "down", "ln_f": "norm", "h.": "blocks.",
    "wte.weight": "tokens.embedding_table", "wpe.weight": "positions.embedding_table",
}  # fmt: skip


def original():
    return AutoModel.from_pretrained("distilbert/distilgpt2", use_cache=False).eval()


def converted_by_hand():
    weights = {}
    for name, tensor in original().state_dict().items():
        array = tensor.numpy()
        # GPT-2 stores a matrix as (in, out). This test misses those that are square.
        if ".c_" in name and array.ndim == 2 and array.shape[0] != array.shape[1]:
            array = array.T
        for old, new in LAYERS.items():
            name = name.replace(old, new)
        name = name.replace("norm.weight", "norm.gamma").replace("norm.bias", "norm.beta")
        if "attn.c_attn" in name:
            for part, rows in zip(("query", "key", "value"), np.split(array, 3), strict=True):
                weights[name.replace("attn.c_attn", f"attention.{part}")] = rows
        else:
            weights[name] = array
    model = GPT()
    for name, parameter in model.parameters_and_names():
        parameter.set_data(mindspore.Tensor(np.ascontiguousarray(weights[name])))
    return model


@pytest.mark.accuracy(baseline=original, target=GPT)
def test_convert(accuracy, tmp_path):
    accuracy.convert(tmp_path / "distilgpt2.ckpt", IDS)


@pytest.mark.accuracy(baseline=original, target=converted_by_hand)
def test_the_converter_that_is_written_by_hand(accuracy):
    accuracy.compare(IDS)
