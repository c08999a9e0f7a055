"""What a check is given: the settings, the models, and a place to hand its result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.results.check import Check
from pytest_accuracy.settings import Settings


@dataclass
class Context:
    settings: Settings
    report: Callable[[Check], None] = lambda _result: None
    """Called with every result, before a failing one is raised."""
    fixture: Callable[[str], Any] = lambda _name: None
    """The value of the pytest fixture with this name, or None where there is none."""
