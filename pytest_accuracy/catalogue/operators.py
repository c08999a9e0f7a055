"""The operators that torch and MindSpore share, and how each is spelt in both."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from pytest_accuracy.catalogue import forms
from pytest_accuracy.catalogue.specs import Spec
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import read_yaml
from pytest_accuracy.messages import say

ENTRIES = Path(__file__).with_name("entries")
SECTIONS = ("operators", "gaps")
TARGET_FORMS = ("mindspore", "mint", "unaligned")


class OperatorEntry(Struct, kw_only=True, forbid_unknown_fields=True):
    torch: str
    mindspore: str | None = None
    """With `ops` or `nn`, and the arguments that make it mean the same."""
    mint: str | None = None
    unaligned: str | None = None
    """What a porter writes first, where that means something else."""
    rewrite: str | None = None
    """The same from smaller operators, to try on a gap that nothing else closes."""
    inputs: dict[str, Spec] = field(default_factory=lambda: {"x": Spec()})
    integers: bool = False
    training: bool = False
    name: str = ""
    group: str = ""

    def __post_init__(self) -> None:
        for name in self.inputs:
            if not name.isidentifier() or keyword.iskeyword(name):
                raise ValueError(say("catalogue.bad_input_name", name=name))
        if self.mindspore and self.torch.startswith("nn.") and not self.mint:
            self.mint = f"mint.{self.torch}"  # `mint.nn` has torch's names and meanings.
        for key in ("torch", *TARGET_FORMS, "rewrite"):
            if (form := getattr(self, key)) is not None:
                setattr(self, key, form := forms.completed(form.strip(), self.torch))
                if forms.names(form).isdisjoint(self.inputs):
                    inputs = list(self.inputs)
                    raise ValueError(say("catalogue.unused_inputs", form=form, inputs=inputs))


def read_section(path: Path, section: str) -> Any:
    document = read_yaml(path)
    if not isinstance(document, dict) or not document or document.keys() - set(SECTIONS):
        raise CannotCheck(say("catalogue.bad_top_level", path=path))
    return document.get(section)


def read_entries(path: Path) -> dict[str, OperatorEntry]:
    section = read_section(path, "operators") or {}
    if not isinstance(section, dict):
        raise CannotCheck(say("catalogue.operators_not_a_map", path=path))
    entries = {}
    for name, fields in section.items():
        try:
            if not isinstance(name, str) or not re.fullmatch(r"\w{1,80}", name):
                raise ValueError(say("catalogue.bad_operator_name"))
            entries[name] = entry = msgspec.convert(_with_full_specs(fields), OperatorEntry)
        except (ValueError, msgspec.ValidationError) as error:
            message = say("catalogue.bad_operator", path=path, name=name, error=error)
            raise CannotCheck(message) from None
        entry.name, entry.group = name, entry.group or path.stem
    return entries


def _with_full_specs(fields: Any) -> Any:
    """An input may be given by its shape alone."""
    if not isinstance(fields, dict) or not isinstance(fields.get("inputs"), dict):
        return fields
    specs = {}
    for name, given in fields["inputs"].items():
        specs[name] = spec = dict(given) if isinstance(given, dict) else {"shape": given}
        if isinstance(spec.get("shape"), int | list):
            spec["shape"] = re.sub(r"[\[\]']", "", str(spec["shape"]))
    return fields | {"inputs": specs}


@cache
def shipped() -> dict[str, OperatorEntry]:
    paths = sorted(ENTRIES.glob("*.yaml"))
    return {name: entry for path in paths for name, entry in read_entries(path).items()}


def with_own(paths: Iterable[Path]) -> dict[str, OperatorEntry]:
    """The shipped entries and the user's, which replace any of the same name."""
    return shipped() | {name: each for path in paths for name, each in read_entries(path).items()}


def _bare(name: str | None) -> str:
    return (name or "").rpartition(".")[2].replace("_", "").lower()


def entries_calling(name: str) -> list[OperatorEntry]:
    """For the bare name of a `mindspore.ops` function or kernel, in any case."""
    called = {
        entry.name: _bare(callee)
        for entry in shipped().values()
        if (callee := forms.callee(entry.mindspore or ""))
        and callee.startswith("ops.")
        # A form that nests calls, such as attention, is not about its outermost one.
        and (entry.mindspore or "").count("ops.") == 1
    }
    return [shipped()[each] for each, bare in called.items() if bare == _bare(name)]


def mint_function(name: str) -> str | None:
    """The `mindspore.mint` function that replaces this one: "mint.tanh" for "tanh" or "Tanh"."""
    return next((forms.callee(entry.mint) for entry in entries_calling(name) if entry.mint), None)
