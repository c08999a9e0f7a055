"""Builds both models of each entry in table.yaml, and their inputs."""

import copy
import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

import numpy as np
import torch

# diffusers 0.35 fails to import beside torchao 0.18, which the project's own tests install.
sys.modules.setdefault("torchao", None)

try:
    import torchvision  # noqa: F401
except RuntimeError:
    # Its compiled half is for another build of torch. timm needs only the half in Python, which
    # imports once these two operators are declared.
    for operator in ("nms", "qnms"):
        torch.library.define(f"torchvision::{operator}", "(Tensor a, Tensor b, float c) -> Tensor")

# Each architecture has its own words for its sizes, and takes those that it knows.
SIZES = {
    24: "hidden_size d_model n_embd embedding_size",
    40: "intermediate_size d_ff ffn_dim encoder_ffn_dim decoder_ffn_dim moe_intermediate_size",
    2: "num_hidden_layers num_layers n_layer n_layers encoder_layers decoder_layers "
    "num_key_value_heads num_experts_per_tok eos_token_id",
    4: "num_attention_heads num_heads n_head n_heads attention_heads encoder_attention_heads "
    "decoder_attention_heads num_experts num_local_experts",
    6: "head_dim d_kv",
    32: "max_position_embeddings n_positions max_seq_len",
    48: "image_size",
    16: "patch_size projection_dim",
    120: "vocab_size",
    0: "pad_token_id",
    1: "bos_token_id",
}
SMALL = {name: size for size, names in SIZES.items() for name in names.split()}


class Case(NamedTuple):
    baseline: Callable
    target: Callable
    inputs: dict


def noise(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def words(*shape):
    return np.random.default_rng(shape).integers(5, 100, shape)


IS_REAL = np.array([[1] * 10, [1] * 7 + [0] * 3])
TEXT = {"input_ids": words(2, 10) * IS_REAL, "attention_mask": IS_REAL}
IMAGE = {"pixel_values": noise(2, 3, 48, 48)}
INPUTS = {
    "text": TEXT,
    "translation": {**TEXT, "decoder_input_ids": words(2, 6)},
    "image": IMAGE,
    "captions": TEXT | IMAGE,
    "speech": {"input_values": noise(2, 320)},
}


def small(config_class):
    return {k: v for k, v in SMALL.items() if k in inspect.signature(config_class).parameters}


def transformers(name, entry):
    def build(library):
        config_class = getattr(import_module("transformers"), name).config_class
        values = small(config_class) | copy.deepcopy(entry.get("config", {}))
        if entry.get("towers"):
            values |= {tower: small(kind) for tower, kind in config_class.sub_configs.items()}
        config = config_class(**values, attn_implementation="eager")
        return getattr(import_module(library), name)(config)

    inputs = INPUTS[entry.get("inputs", "text")] | entry.get("arguments", {})
    return Case(
        lambda: build("transformers").eval(),
        lambda: build("mindone.transformers").set_train(False),
        inputs,
    )


def diffusers(name, entry):
    def build(library):
        return getattr(import_module(library), name)(**entry["config"])

    inputs = {argument: noise(*shape) for argument, shape in entry["shapes"].items()}
    if "timesteps" in entry:
        inputs["timestep"] = np.array(entry["timesteps"])
    return Case(
        lambda: build("diffusers").eval(),
        lambda: build("mindone.diffusers").set_train(False),
        inputs,
    )


def mindcv(name, entry):
    def baseline():
        return import_module("timm").create_model(entry.get("timm", name), num_classes=10).eval()

    def target():
        return import_module("mindcv").create_model(name, num_classes=10).set_train(False)

    return Case(baseline, target, {"x": noise(1, 3, 64, 64)})


LIBRARIES = {"transformers": transformers, "diffusers": diffusers, "mindcv": mindcv}
