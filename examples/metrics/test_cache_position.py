"""distilgpt2 behind two hand-made decoding loops. The second has a fault, so its test fails."""

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from pytest_accuracy import Pair

NAME = "distilbert/distilgpt2"
PROMPTS = ["The history of the city begins", "To make bread, you first need"]


def build():
    return AutoModelForCausalLM.from_pretrained(NAME).eval()


def right_loop(model, ids, max_new_tokens):
    tokens, cache, seen = [], None, 0
    for _ in range(max_new_tokens):
        positions = seen + torch.arange(ids.shape[1])[None]
        output = model(ids, past_key_values=cache, position_ids=positions)
        seen += ids.shape[1]
        cache, ids = output.past_key_values, output.logits[:, -1:].argmax(-1)
        tokens.append(int(ids))
    return tokens


def faulty_loop(model, ids, max_new_tokens):
    tokens, cache = [], None
    for _ in range(max_new_tokens):
        output = model(ids, past_key_values=cache, position_ids=torch.arange(ids.shape[1])[None])
        cache, ids = output.past_key_values, output.logits[:, -1:].argmax(-1)
        tokens.append(int(ids))
    return tokens


@pytest.mark.accuracy(baseline=build, target=build)
@pytest.mark.parametrize("loop", [right_loop, faulty_loop])
def test_decoding(accuracy, loop):
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    accuracy.generate(PROMPTS, tokenizer=tokenizer, decode=Pair(None, loop), max_new_tokens=12)
