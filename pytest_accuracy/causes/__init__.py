"""The kinds of cause that checks share, one file each. docs/extending.md shows how to add one."""

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.traces.changes import LoadWeights, SetArguments, SetAttributes

__all__ = ["Fault", "Hypothesis", "LoadWeights", "SetArguments", "SetAttributes", "register"]
