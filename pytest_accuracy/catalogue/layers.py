"""Translates a built-in layer's arguments between frameworks, by way of torch's names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import msgspec

from pytest_accuracy.messages import remarked, say
from pytest_accuracy.traces.structure import Module

Arguments = dict[str, Any]
WITHOUT_EFFECT = ("inplace", "device", "dtype")
"""Arguments that say where a result goes, not what it is."""


class Meaning(NamedTuple):
    argument: str
    """In torch."""
    read: Callable[[Arguments], Any]
    """Its value in torch, from MindSpore's arguments."""
    write: Callable[[Any], Arguments]
    """MindSpore's arguments, from its value in torch."""


def _read_padding(arguments: Arguments) -> Any:
    mode = str(arguments["pad_mode"]).lower()
    return {"pad": arguments["padding"], "valid": 0}.get(mode, mode)


def _write_padding(padding: Any, repeats: int) -> Arguments:
    if isinstance(padding, str) or padding == 0:
        return {"pad_mode": padding or "valid", "padding": 0}
    if isinstance(padding, tuple):
        padding = tuple(size for size in padding for _ in range(repeats))
    return {"pad_mode": "pad", "padding": padding}


MEANINGS = {
    "padding_by_edge": Meaning("padding", _read_padding, lambda p: _write_padding(p, 2)),
    "padding_by_axis": Meaning("padding", _read_padding, lambda p: _write_padding(p, 1)),
    "momentum_of_the_old_value": Meaning(
        "momentum",
        lambda given: round(1 - given["momentum"], 12),
        lambda momentum: {"momentum": round(1 - (momentum or 0), 12)},
    ),
    "tanh_form": Meaning(
        "approximate",
        lambda given: "tanh" if given["approximate"] else "none",
        lambda form: {"approximate": form == "tanh"},
    ),
    "keep_probability": Meaning(
        "p",
        lambda given: round(1 - given["keep_prob"], 12) if given["p"] is None else given["p"],
        lambda p: {"p": float(p)},
    ),
}


@dataclass(frozen=True)
class LayerEntry:
    mindspore: str | None = None
    renames: dict[str, str] = field(default_factory=dict)
    meanings: list[str] = field(default_factory=list)
    say: str | None = None


@cache
def entries() -> dict[str, LayerEntry]:
    text = files(__package__).joinpath("layers.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[str, LayerEntry])


def is_legacy(module: Module) -> bool:
    """Whether it is one of `mindspore.nn`'s layers, which have names and defaults of their own."""
    return (module.builtin or "").startswith("mindspore.nn")


@cache
def _torch_names() -> dict[str, str]:
    return {entry.mindspore: name for name, entry in entries().items() if entry.mindspore}


def kind_of(module: Module) -> str:
    """torch's class name for this layer, whichever framework it is from."""
    return _torch_names().get(module.type, module.type) if is_legacy(module) else module.type


def class_name(kind: str, like: Module) -> str:
    """The dotted name of this kind of layer, in the family that `like` is from."""
    if is_legacy(like):
        return f"nn.{entries().get(kind, LayerEntry()).mindspore or kind}"
    return f"mint.nn.{kind}" if (like.builtin or "").startswith("mindspore") else f"nn.{kind}"


def describe(module: Module) -> str:
    kind = entries().get(kind_of(module), LayerEntry()).say
    return remarked(module.type, say(kind) if kind else "")


def simplest(value: Any) -> Any:
    """(3, 3), [3, 3] and 3 all say the same."""
    if isinstance(value, tuple | list):
        return value[0] if value and all(each == value[0] for each in value) else tuple(value)
    return value


def in_torch_terms(module: Module) -> Arguments:
    arguments = dict(module.settings)
    if is_legacy(module):
        entry = entries().get(kind_of(module), LayerEntry())
        for torch_name, own_name in entry.renames.items():
            if own_name in arguments:
                arguments[torch_name] = arguments.pop(own_name)
        for meaning in map(MEANINGS.__getitem__, entry.meanings):
            try:
                arguments[meaning.argument] = meaning.read(module.settings)
            except KeyError:  # Its constructor was not seen, and it keeps no such attribute.
                arguments.pop(meaning.argument, None)
    return {name: simplest(arguments[name]) for name in arguments if name not in WITHOUT_EFFECT}


def spell(kind: str, like: Module, argument: str, value: Any) -> Arguments:
    """One of torch's arguments, as a layer of `like`'s family takes it."""
    if not is_legacy(like):
        return {argument: value}
    entry = entries().get(kind, LayerEntry())
    for meaning in map(MEANINGS.__getitem__, entry.meanings):
        if meaning.argument == argument:
            return meaning.write(value)
    return {entry.renames.get(argument, argument): value}


def differing_arguments(baseline: Module, target: Module) -> dict[str, tuple[Any, Any]]:
    """In torch's terms, the baseline's and the target's value of each one that differs."""
    expected, actual = in_torch_terms(baseline), in_torch_terms(target)
    return {n: (v, actual[n]) for n, v in expected.items() if n in actual and v != actual[n]}
