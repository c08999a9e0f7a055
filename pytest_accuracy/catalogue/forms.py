"""An operator's form: one Python expression over its inputs, such as `ops.sum(x, -1)`."""

from __future__ import annotations

import ast
import re

from pytest_accuracy.messages import say

LONGEST = 500
# Without lambdas and comprehensions, every name is either an input or a module.
ALLOWED = (
    ast.Call, ast.keyword, ast.Name, ast.Attribute, ast.Constant, ast.Tuple, ast.List,
    ast.Subscript, ast.Slice, ast.BinOp, ast.UnaryOp, ast.Compare, ast.operator, ast.unaryop,
    ast.cmpop, ast.Load,
)  # fmt: skip
IMPORTS = {
    "torch": {"F": "import torch.nn.functional as F", "nn": "from torch import nn"},
    "mindspore": {
        "ms": "import mindspore as ms",
        **{name: f"from mindspore import {name}" for name in ("mint", "nn", "ops")},
    },
}
_DOTTED = r"[A-Za-z_]\w*(?:\.\w+)+"


def parse(form: str) -> ast.expr:
    """Raises ValueError."""
    if len(form) > LONGEST:
        raise ValueError(say("catalogue.form_too_long", longest=LONGEST))
    try:
        tree = ast.parse(form.strip(), mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise ValueError(say("catalogue.form_not_python", form=form)) from None
    if not all(isinstance(node, ALLOWED) for node in ast.walk(tree)):
        raise ValueError(say("catalogue.form_not_allowed", form=form))
    return tree


def names(form: str) -> set[str]:
    return {node.id for node in ast.walk(parse(form)) if isinstance(node, ast.Name)}


def callee(form: str) -> str | None:
    """The dotted name that the form starts by calling."""
    match = re.match(rf"({_DOTTED})\(", form)
    return match[1] if match else None


def completed(form: str, torch_form: str) -> str:
    """A bare name, such as `ops.sum`, takes the arguments of the torch form."""
    if re.fullmatch(_DOTTED, form) and (replaced := callee(torch_form)):
        return form + torch_form.removeprefix(replaced)
    return form


def import_line(name: str, framework: str) -> str:
    if name == "inf":
        return "from math import inf"
    return IMPORTS[framework].get(name, f"import {name}")
