"""The object behind the `accuracy` fixture."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from pytest_accuracy.checks.behaviour import behaviour
from pytest_accuracy.checks.compare import compare
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.evaluate import evaluate
from pytest_accuracy.checks.finetune import finetune
from pytest_accuracy.checks.garbage import collected
from pytest_accuracy.checks.generate import generate
from pytest_accuracy.checks.metric import metric
from pytest_accuracy.checks.operator import operator
from pytest_accuracy.checks.train import train
from pytest_accuracy.errors import CannotCheck, ModelCrashed, NotApplicable
from pytest_accuracy.results.behaviour import Behaviour
from pytest_accuracy.results.check import Check, Problem
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.finetuning import Finetuning
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.results.text import describe
from pytest_accuracy.results.training import Training
from pytest_accuracy.settings import Settings

P = ParamSpec("P")
Result = TypeVar("Result", bound=Check)


class AccuracyError(AssertionError):
    """A check did not pass. `result` holds its verdict and all that it found."""

    def __init__(self, result: Check) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return describe(self.result)


def _public(
    check: Callable[Concatenate[Context, P], Result], kind: type[Result]
) -> Callable[Concatenate[Accuracy, P], Result]:
    """Turns a check, which returns its result, into a method that raises unless it passed."""

    @functools.wraps(check)
    def method(self: Accuracy, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        __tracebackhide__ = True
        try:
            with collected():
                result = check(self._context, *args, **kwargs)
        except NotApplicable as reason:
            result = kind(verdict="skip", headline=str(reason))
        except CannotCheck as error:
            problem = Problem(message=str(error))
            if isinstance(error, ModelCrashed):
                problem.side, problem.module = error.side, error.module
                problem.traceback = error.traceback
            result = kind(verdict="error", headline=problem.message, problem=problem)
        self._context.report(result)
        if result.verdict != "pass":
            raise AccuracyError(result)
        return result

    return method


class Accuracy:
    """Runs checks on a baseline and a target. It takes the same keywords as the marker."""

    def __init__(self, **keywords: Any) -> None:
        self._context = Context(Settings().using(**keywords))

    @classmethod
    def _within(cls, context: Context) -> Accuracy:
        accuracy = cls()
        accuracy._context = context
        return accuracy

    def using(self, **keywords: Any) -> Accuracy:
        """A copy with other values for some keywords. Models that are built already are shared."""
        context = copy.copy(self._context)
        context.settings = context.settings.using(**keywords)
        return self._within(context)

    compare = _public(compare, Comparison)
    train = _public(train, Training)
    operator = _public(operator, OperatorParity)
    metric = _public(metric, Metrics)
    evaluate = _public(evaluate, Evaluation)
    generate = _public(generate, Generation)
    behaviour = _public(behaviour, Behaviour)
    finetune = _public(finetune, Finetuning)
