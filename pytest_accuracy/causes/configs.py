"""A setting that one side, or both, keeps in a config object."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_accuracy.causes.attributes import LARGEST_COUNT, attribute, differ
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source import origins
from pytest_accuracy.traces.changes import SetAttributes
from pytest_accuracy.traces.code import Config
from pytest_accuracy.traces.structure import Module

SIZES_DIFFER_BY = 16  # A larger step in a size could ask for all the memory.


@register("guess", order=32, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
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
    files = [*filter(None, [config.file]), *(place.file for place in module.built_at)]
    written = origins.configured(fault.sources, name, [value], files)
    edits = [fault.sources.replacement(written, new)] if written else []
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
        changes=[SetAttributes(module, {name: wanted}, config.attribute, edits=edits)],
        places=[written.place] if written else [],
        values=[Values(name=name, baseline=new, target=old)],
    )
