"""What a device does to arithmetic, read from the facts that a live or a recorded run has of it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec import Struct, field

from pytest_accuracy.messages import say
from pytest_accuracy.traces.switches import CONVOLUTION, MATMUL, Platform, Switch

Conditions = dict[str, list[str]]
KERNELS = {"matmul": MATMUL, "convolution": CONVOLUTION}


class SwitchEntry(Struct, forbid_unknown_fields=True):
    name: str
    values: list[str]
    word: str
    kernels: list[Literal["matmul", "convolution"]]
    unless: Conditions = field(default_factory=dict)
    statement: str = ""


class KernelEntry(Struct, forbid_unknown_fields=True):
    say: str
    unless: Conditions = field(default_factory=dict)


class MissingType(Struct, forbid_unknown_fields=True):
    dtype: str
    when: Conditions | None = None


class DeviceEntry(Struct, forbid_unknown_fields=True):
    variables: list[str] = field(default_factory=list)
    switches: list[SwitchEntry] = field(default_factory=list)
    kernels: dict[str, KernelEntry] = field(default_factory=dict)
    lacks: list[MissingType] = field(default_factory=list)


@cache
def entries() -> dict[str, DeviceEntry]:
    text = files(__package__).joinpath("devices.yaml").read_bytes()
    return msgspec.yaml.decode(text, type=dict[str, DeviceEntry])


def _entry(kind: str) -> DeviceEntry:
    return entries().get(kind, DeviceEntry())


def _is_any_met(conditions: Conditions, facts: Mapping[str, str]) -> bool:
    def meets(value: str, wanted: str) -> bool:
        if wanted.startswith("<"):
            return value.replace(".", "", 1).isdecimal() and float(value) < float(wanted[1:])
        return value == wanted

    known = conditions.keys() & facts.keys()
    return any(meets(facts[name], wanted) for name in known for wanted in conditions[name])


def variables(kinds: Iterable[str]) -> dict[str, str]:
    """Those that matter on these kinds of device, and are set."""
    names = (name for kind in kinds for name in _entry(kind).variables)
    return {name: os.environ[name] for name in names if name in os.environ}


def switches(platform: Platform) -> list[Switch]:
    """Those that are on and have an effect. Only a runtime can give them an `off`."""
    facts = platform.facts
    return [
        Switch(each.name, each.word, KERNELS[family], facts[each.name], True, each.statement, None)
        for each in _entry(platform.kind).switches
        if _is_any_met({each.name: each.values}, facts) and not _is_any_met(each.unless, facts)
        for family in each.kernels
    ]


def known_of(platform: Platform, operations: Iterable[str]) -> list[str]:
    """Sentences on those of these operations that compute something else on this device."""
    known = _entry(platform.kind).kernels
    found = (known[word] for word in dict.fromkeys(operations) if word in known)
    return [say(each.say) for each in found if not _is_any_met(each.unless, platform.facts)]


def lacks(platform: Platform, dtype: str) -> str | None:
    """The reason, if the device does not compute in this type."""
    for each in _entry(platform.kind).lacks:
        if each.dtype == dtype and (each.when is None or _is_any_met(each.when, platform.facts)):
            return say("devices.lacks_dtype", device=platform.device, dtype=dtype)
    return None
