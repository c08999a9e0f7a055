"""Pretrained models under transformers 5, held to what they do under transformers 4.57.

pytest examples/upgrades --accuracy-baseline-python=.venv-old/bin/python

The second test has a planted fault, so it fails.
"""

import pytest
import transformers
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

ENCODER, DECODER = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
SENTENCES = ["The upgrade went well.", "Nothing in this sentence should have moved at all."]


def encoder():
    return AutoModel.from_pretrained(ENCODER).eval()


def encoder_after_a_careless_migration():
    if transformers.__version__.startswith("4."):
        return encoder()
    return AutoModel.from_pretrained(ENCODER, layer_norm_eps=1e-5).eval()  # It was 1e-12.


def decoder():
    return AutoModelForCausalLM.from_pretrained(DECODER).eval()


@pytest.mark.parametrize("build", [encoder, encoder_after_a_careless_migration])
def test_embeddings(accuracy, build):
    inputs = AutoTokenizer.from_pretrained(ENCODER)(SENTENCES, padding=True, return_tensors="np")
    accuracy.using(target=build).compare(**inputs)


@pytest.mark.accuracy(target=decoder)
def test_text(accuracy):
    tokenizer = AutoTokenizer.from_pretrained(DECODER)
    accuracy.generate("The history of the city begins", tokenizer=tokenizer, max_new_tokens=8)
