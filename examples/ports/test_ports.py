"""Ports that other projects wrote, each gated with no mapping and no tolerance."""

import mindone.transformers
import mindspore
import numpy as np
import pytest
import torch
import transformers
from mindcv.models.vit import VisionTransformer

from pytest_accuracy import AccuracyError

TINY = {"vocab_size": 99, "hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
IDS = np.random.default_rng(0).integers(1, 98, (2, 9))
MASK = (np.arange(9) < np.array([[9], [5]])).astype(np.int64)
ALBERT = transformers.AlbertConfig(**TINY, embedding_size=16, num_hidden_layers=3)
CLIP = transformers.CLIPTextConfig(**TINY, num_hidden_layers=2, eos_token_id=2)


@pytest.mark.accuracy(
    baseline=lambda: transformers.AlbertModel(ALBERT).eval(),
    target=lambda: mindone.transformers.AlbertModel(ALBERT),
    weights="copy",
)
def test_albert(accuracy):
    accuracy.compare(input_ids=IDS, attention_mask=MASK)


@pytest.mark.accuracy(
    baseline=lambda: transformers.CLIPTextModel(CLIP).eval(),
    target=lambda: mindone.transformers.CLIPTextModel(CLIP),
    weights="copy",
)
def test_clip_text(accuracy):
    accuracy.compare(input_ids=IDS, attention_mask=MASK)


def encoder(nn):
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), 2)


@pytest.mark.accuracy(
    baseline=lambda: encoder(torch.nn).eval(), target=lambda: encoder(mindspore.nn), weights="copy"
)
def test_transformer_encoder(accuracy):
    tokens = np.random.default_rng(0).standard_normal((2, 9, 32), np.float32)
    accuracy.compare(tokens, src_key_padding_mask=MASK == 0)


@pytest.mark.accuracy(
    baseline=lambda: transformers.ViTForImageClassification.from_pretrained(
        "google/vit-base-patch16-224"
    ),
    target=lambda: VisionTransformer(weight_init=False),
    weights="copy",
)
def test_vit_has_the_wrong_gelu(accuracy):
    """This port has real faults. In a gate of your own, leave `pytest.raises` out."""
    with pytest.raises(AccuracyError) as failure:
        accuracy.compare(np.random.default_rng(0).uniform(-1, 1, (1, 3, 224, 224)).astype("f"))
    print(failure.value)
    first = failure.value.result.root_causes[0]
    assert (first.status, first.operator, len(first.modules)) == ("validated", "gelu", 12)
