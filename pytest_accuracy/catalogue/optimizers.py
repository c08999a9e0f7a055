"""Translates an optimizer's settings between frameworks, by way of torch's names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from pytest_accuracy.traces.code import Callee
from pytest_accuracy.traces.tree import is_plain

Settings = dict[str, Any]
HOMES = {
    "mindspore.nn": "nn",
    "mindspore.experimental": "experimental.optim",
    "mindspore.mint": "mint.optim",
    "torch.optim": "optim",
}
LIKE_TORCH = {"torch": "optim", "mindspore": "experimental.optim"}
"""Where each framework keeps the optimizers that follow torch's."""
WITHOUT_EFFECT = (
    "foreach", "fused", "capturable", "differentiable", "initial_lr", "max_lr", "min_lr", "name",
    "param_names", "learning_rate", "loss_scale", "use_locking", "decoupled_weight_decay",
)  # fmt: skip
"""They say how or where an update is computed, or are read in another form."""


@dataclass(frozen=True)
class OptimizerEntry:
    rule: str | None = None
    renames: dict[str, str] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)
    implied: Settings = field(default_factory=dict)
    quirk: str | None = None


@cache
def entries() -> dict[str, OptimizerEntry]:
    text = files(__package__).joinpath("optimizers.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[str, OptimizerEntry])


def name_of(kind: Callee) -> str:
    """A framework's class below its package, as "nn.SGD"; the user's own by its bare name."""
    home = HOMES.get(".".join(kind.module.split(".")[:2]))
    return f"{home}.{kind.name}" if home else kind.name


def entry(name: str) -> OptimizerEntry:
    return entries().get(name, OptimizerEntry())


def rule_of(name: str) -> str:
    return entry(name).rule or name.rpartition(".")[2]


def in_torch_terms(name: str, settings: Mapping[str, Any]) -> Settings:
    known = entry(name)
    back = {own_name: torch_name for torch_name, own_name in known.renames.items()}
    found = known.implied | {
        back.get(key, key): value
        for key, value in settings.items()
        if key not in WITHOUT_EFFECT and is_plain(value)
    }
    found |= {"lr": settings.get("lr", settings.get("learning_rate"))}
    found |= dict(zip(("beta1", "beta2"), found.pop("betas", ()), strict=False))
    return {key: value for key, value in found.items() if value is not None}


def spell(kind: Callee, changes: Mapping[str, Any], current: Mapping[str, Any]) -> Settings:
    """Turns settings in torch's terms into this class's arguments. It drops any that have none."""
    takes, renames = kind.defaults, entry(name_of(kind)).renames
    spelt = {renames.get(key, key): value for key, value in changes.items()}
    if "lr" in spelt:
        spelt["learning_rate"] = spelt["lr"]
    if changes.keys() & {"beta1", "beta2"}:
        both = {**current, **changes}
        spelt["betas"] = (both.get("beta1"), both.get("beta2"))
    return {
        # MindSpore refuses an int where it expects a float.
        key: float(value) if type(value) is int and not isinstance(takes[key], int) else value
        for key, value in spelt.items()
        if key in takes
    }
