"""One module for each kind of check, named after the kind. It may define:

sections(check, t)    the panels of one check
overview(report, t)   panels about the whole run
document(report, t)   sections that are the whole of report.md, or none to leave it as usual
"""

from __future__ import annotations

import pkgutil
import traceback
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from pytest_accuracy.report.blocks import Code, Section
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.report import Report


def of_check(check: Check, t: Labels) -> list[Section]:
    return _draw(getattr(_modules().get(check.kind), "sections", None), check, t)


def of_run(report: Report, t: Labels) -> list[Section]:
    return _from_each("overview", report, t)


def own_document(report: Report, t: Labels) -> list[Section]:
    return _from_each("document", report, t)


@cache
def _modules() -> dict[str, ModuleType]:
    names = [found.name for found in pkgutil.iter_modules(__path__)]
    return {name: import_module(f"{__name__}.{name}") for name in names}


def _from_each(function: str, report: Report, t: Labels) -> list[Section]:
    drawers = [getattr(module, function, None) for module in _modules().values()]
    return [section for drawer in drawers for section in _draw(drawer, report, t)]


def _draw(drawer: Callable[..., list[Section]] | None, subject: Any, t: Labels) -> list[Section]:
    try:
        return list(drawer(subject, t)) if drawer else []
    except Exception:
        # A fault in one panel must not cost the user the results of the whole run.
        return [Section(t("This panel could not be drawn"), [Code(traceback.format_exc())])]
