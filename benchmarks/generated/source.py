"""Writes one side of a program as the source of a module with a function `build`."""

from __future__ import annotations

import re

from benchmarks.generated.programs import Program

IMPORTS = {
    "torch": "import torch\nimport torch.nn.functional as F\nfrom torch import nn",
    "mindspore": "import mindspore as ms\nfrom mindspore import mint, nn, ops",
}
MODULE = """\
import collections
import dataclasses

import numpy as np
{imports}

from benchmarks.generated.{framework}_weights import Weights


{classes}


def build():
    return Model(Weights({seed})).{evaluation}
"""
# In order. `mint` has torch's signatures, and `ops` serves where `mint` has no CPU kernel.
IN_MINDSPORE = {
    r"nn\.ModuleList": "nn.CellList",
    r"nn\.Module": "nn.Cell",
    r"nn\.Sequential": "nn.SequentialCell",
    r"def forward": "def construct",
    r"torch\.from_numpy": "ms.Tensor",
    r"torch\.(arange|stack|topk|argmax)": r"ops.\1",
    r"torch\.": "mint.",
    r"\bF\.": "ops.",
}
ITEM = re.compile(r"^( {12})(\w+)=", re.MULTILINE)


def module_source(program: Program, side: str, framework: str) -> str:
    *blocks, model = program.blocks
    classes, built = [], []
    for number, block in enumerate(blocks):
        text, _ = program.edited(block, side)
        names = re.findall(r"^class (\w+)", text, re.MULTILINE)
        classes.append(re.sub(rf"\b({'|'.join(names)})\b", rf"\g<1>{number}", text))
        built.append(f"{names[-1]}{number}(Weights({block.seed}))")
    text, _ = program.edited(model, side)
    arguments = ", attention_mask" * bool(program.padding) + ", cache" * program.has_cache
    text = text.replace("BLOCKS", ", ".join(built)).replace(
        "self, inputs", f"self, inputs{arguments}"
    )
    classes.append(_returning(getattr(program, f"{side}_container"), re.sub(r" *END\n", "", text)))
    text = _without_unused_classes("\n\n\n".join(classes))
    if framework == "mindspore":
        for pattern, spelling in IN_MINDSPORE.items():
            text = re.sub(pattern, spelling, text)
    return MODULE.format(
        imports=IMPORTS[framework],
        framework=framework,
        classes=text,
        seed=model.seed,
        evaluation="eval()" if framework == "torch" else "set_train(False)",
    )


def _returning(container: str, model: str) -> str:
    """The template returns a dict, with one item on each line."""
    if container == "dict":
        return model
    body, items = model.split("return dict(")
    names = [name for _, name in ITEM.findall(items)]
    if container in ("tuple", "list"):
        opening, closing = "()" if container == "tuple" else "[]"
        return body + "return " + opening + ITEM.sub(r"\1", items).removesuffix(")") + closing
    definition = {
        "namedtuple": f'Output = collections.namedtuple("Output", {names})',
        "dataclass": "@dataclasses.dataclass\nclass Output:"
        + "".join(f"\n    {name}: object" for name in names),
        "object": "class Output:\n    def __init__(self, **items):\n        self.__dict__ = items",
    }[container]
    return f"{definition}\n\n\n{body}return Output({items}"


def _without_unused_classes(text: str) -> str:
    def is_used(part: str) -> bool:
        name = re.match(r"class (\w+)", part)
        return not name or name[1] == "Model" or len(re.findall(rf"\b{name[1]}\b", text)) > 1

    return "\n\n\n".join(filter(is_used, text.split("\n\n\n")))
