"""A setting that one side, or both, keeps in a config object."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_accuracy.diagnosis import origins
from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.causes.attributes import LARGEST_COUNT, attribute, differ
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, attributes_set
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.runtimes.frames import is_users_class
from pytest_accuracy.runtimes.structure import Module
from pytest_accuracy.runtimes.tree import is_plain

SIZES_DIFFER_BY = 16  # A larger step in a size could ask for all the memory.


def guesses(case: Case) -> Iterator[Hypothesis]:
    """Guesses, since two configs differ in much that no layer reads."""
    call = case.stretch.partners[0]
    near = [*(each.module for each in call.lineage()), *(each.module for each in call.walk())]
    theirs = {name: value for module in near[::-1] for name, value in module.settings.items()}
    configured = {n: v for each in _configs(near) for n, v in vars(each).items() if is_plain(v)}
    theirs |= configured
    own = [module for module in case.modules if not module.builtin]
    for module in own:
        for name, value in module.settings.items():
            if _could_be(value, wanted := theirs.get(name, value)):
                yield attribute(case, module, name, wanted, f"has {name}={source_text(wanted)}")
    for module in own:
        read = _names_read(module)
        for config in _configs([module]):
            for name, value in vars(config).items():
                if name in read and is_plain(value):
                    for other in _likely(name, value, configured, vars(config)):
                        if _could_be(value, configured[other]):
                            yield _setting(case, module, config, name, other, configured[other])


def _configs(modules: Iterable[Module]) -> list[Any]:
    """A recording's modules have none."""
    held = (
        value
        for module in modules
        if module.native is not None and not module.builtin
        for name, value in vars(module.native).items()
        if not name.startswith("_") and hasattr(value, "__dict__") and not callable(value)
    )
    return list({id(each): each for each in held}.values())


def _names_read(module: Module) -> set[str]:
    classes = filter(is_users_class, type(module.native).__mro__[:-1])
    members = (item for kind in classes for item in vars(kind).items())
    own = (each for name, each in members if inspect.isfunction(each) and name != "__init__")
    return {name for method in own for name in method.__code__.co_names}


def _likely(name: str, value: Any, theirs: dict[str, Any], ours: dict[str, Any]) -> list[str]:
    """The baseline's setting of that name, or else those whose names share a word with it."""
    if name in theirs:
        return [name]
    words = set(name.lower().split("_"))
    return [
        other
        for other in theirs
        if other not in ours
        and type(theirs[other]) is type(value)
        and words & set(other.lower().split("_"))
    ]


def _could_be(value: Any, wanted: Any) -> bool:
    if (
        type(value) is int
        and type(wanted) is int
        and wanted > max(LARGEST_COUNT, SIZES_DIFFER_BY * value)
    ):
        return False
    return differ(value, wanted)


def _setting(
    case: Case, module: Module, config: Any, name: str, other: str, wanted: Any
) -> Hypothesis:
    value, new = vars(config)[name], source_text(wanted)
    home = getattr(inspect.getmodule(type(config)), "__file__", None)
    files = [*filter(None, [home]), *(place.file for place in module.built_at)]
    written = origins.configured(case.sources, name, [value], files)
    return Hypothesis(
        kind="config",
        mistake=(name, value, wanted),
        domain="config",
        summary=f"{type(config).__name__} has {name}={source_text(value)}; "
        f"the baseline's config has {other}={new}.",
        hint=f"Set {name} to {new}.",
        change=f"{name}={new}",
        mend=lambda: attributes_set(config, **{name: wanted}),
        places=[written.place] if written else [],
        values=[Values(name=name, baseline=new, target=source_text(value))],
        edits=[case.sources.replacement(written, new)] if written else [],
    )
