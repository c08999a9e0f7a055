"""A setting that one side, or both, keeps in a config object."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from pytest_accuracy.causes.attributes import (
    LARGEST_COUNT,
    attribute,
    differ,
    that_close,
    with_edit,
)
from pytest_accuracy.causes.built.attributes import gives
from pytest_accuracy.causes.built.search import Search, as_written
from pytest_accuracy.causes.registry import register
from pytest_accuracy.causes.side_effects import does_harm, is_editable
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source import origins
from pytest_accuracy.source.files import Written
from pytest_accuracy.traces.changes import SetAttributes
from pytest_accuracy.traces.code import Config
from pytest_accuracy.traces.structure import Module

SIZES_DIFFER_BY = 16  # A larger step in a size could ask for all the memory.


@register("guess", order=32, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    for found in that_close(fault, _other_values(fault)):
        yield _with_edit(fault, found) if found.kind == "config" else with_edit(fault, found)


def _other_values(fault: LayerFault) -> Iterator[Hypothesis]:
    """These are guesses, since two configs differ in much that no layer reads."""
    call = fault.segment.baseline_call
    near = [*(each.module for each in call.lineage()), *(each.module for each in call.walk())]
    configs = (each for module in near for each in fault.baseline.code_of(module).configs)
    configured = {name: value for config in configs for name, value in config.values.items()}
    known = {n: v for module in near[::-1] for n, v in module.settings.items()} | configured
    own = [module for module in fault.modules if not module.builtin]
    for module in own:
        for name, value in module.settings.items():
            if _could_be(value, wanted := known.get(name, value)):
                yield attribute(fault, module, name, wanted)
    for module in own:
        code = fault.target.code_of(module)
        for config in code.configs:
            for name in (each for each in config.values if each in code.names_read):
                for other in _likely(name, configured, config.values):
                    if _could_be(config.values[name], configured[other]):
                        yield _setting(fault, module, config, name, other, configured[other])


def _likely(name: str, baseline: Mapping[str, Any], target: Mapping[str, Any]) -> list[str]:
    """The baseline's setting of that name, or else those whose names share a word with it."""
    if name in baseline:
        return [name]
    words = set(name.lower().split("_"))
    alike = (n for n, v in baseline.items() if n not in target and type(v) is type(target[name]))
    return [other for other in alike if words & set(other.lower().split("_"))]


def _could_be(value: Any, wanted: Any) -> bool:
    are_sizes = type(value) is int and type(wanted) is int
    is_huge = are_sizes and wanted > max(LARGEST_COUNT, SIZES_DIFFER_BY * value)
    return not is_huge and differ(value, wanted)


def _setting(
    fault: LayerFault, module: Module, config: Config, name: str, other: str, wanted: Any
) -> Hypothesis:
    value = config.values[name]
    old, new = source_text(value), source_text(wanted)
    written = _where_written(fault, module, config, name)
    return Hypothesis(
        kind="config",
        mistake=(name, value, wanted),
        domain="config",
        summary=say(
            "causes.config_differs",
            type=config.type,
            target=f"{name}={old}",
            baseline=f"{other}={new}",
        ),
        hint=say("causes.set_value", name=name, value=new),
        changes=[SetAttributes(module, {name: wanted}, config.attribute)],
        places=[written.place] if written else [],
        values=[Values(name=name, baseline=new, target=old)],
    )


def _where_written(fault: LayerFault, module: Module, config: Config, name: str) -> Written | None:
    files = [*filter(None, [config.file]), *(place.file for place in module.built_at)]
    return origins.configured(fault.sources, name, [config.values[name]], files)


def _with_edit(fault: LayerFault, found: Hypothesis) -> Hypothesis:
    """A constructor may read the setting too, which only building the model again shows."""
    (change,) = found.changes
    assert isinstance(change, SetAttributes)
    module, ((name, wanted),) = change.module, change.values.items()
    config = next(c for c in fault.target.code_of(module).configs if c.attribute == change.config)
    written, new = _where_written(fault, module, config, name), source_text(wanted)
    if written is None or not is_editable(fault, written):
        return found
    if (search := Search(fault, module)).reaches(written):
        mends = gives(module, config.attribute, lambda held: getattr(held, name, None) == wanted)
        repair = search.repair((config.type, name), [as_written(written, new)], mends)
        return replace(found, changes=[repair.change]) if repair else found
    if _is_read_when_built(fault, name) or does_harm(fault, change):
        return found
    edits = [fault.sources.replacement(written, new)]
    return replace(found, changes=[replace(change, edits=edits)])


def _is_read_when_built(fault: LayerFault, name: str) -> bool:
    own = {each.type: each for each in fault.target.structure.modules if not each.builtin}
    for constructor in (
        c for each in own.values() for c in fault.target.code_of(each).constructors
    ):
        file = fault.sources.file(constructor.file)
        function = file and file.function_at(constructor.last_line)
        if function and any(getattr(node, "attr", "") == name for node in ast.walk(function)):
            return True
    return False
