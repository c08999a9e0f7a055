"""The object behind the `accuracy` fixture."""

from __future__ import annotations

import copy
import functools
import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec, TypeVar

from pytest_accuracy.checks.behaviour.check import behaviour
from pytest_accuracy.checks.borrowed import Borrowed
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.conversion.check import convert
from pytest_accuracy.checks.exploration.check import explore
from pytest_accuracy.checks.finetuning.check import finetune
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.checks.generation.check import generate
from pytest_accuracy.checks.invariants.check import invariants
from pytest_accuracy.checks.metrics.evaluate import evaluate
from pytest_accuracy.checks.metrics.metric import metric
from pytest_accuracy.checks.operators.check import operator
from pytest_accuracy.checks.training.check import train
from pytest_accuracy.checks.upgrades import add_versions
from pytest_accuracy.engine.lab import report_bug
from pytest_accuracy.engine.qualified import settle_warnings
from pytest_accuracy.errors import CannotCheck, ModelCrashed, NotApplicable, OurBug
from pytest_accuracy.messages import say
from pytest_accuracy.messages.translations import Translations, split_translations
from pytest_accuracy.results.behaviour import Behaviour
from pytest_accuracy.results.check import Check, Problem
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.conversion import Conversion
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.exploration import Exploration
from pytest_accuracy.results.finetuning import Finetuning
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.invariants import Invariants
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.results.text import describe
from pytest_accuracy.results.training import Training
from pytest_accuracy.runtimes.crashes import is_our_bug
from pytest_accuracy.settings import DiagnosisState, Settings

P = ParamSpec("P")
Result = TypeVar("Result", bound=Check)
VERDICT_FIELDS = ("verdict", "headline", "symptoms", "first_divergence", "baseline", "target")
RECORDED_KINDS = (Comparison, Training, Metrics, Evaluation, Generation, Conversion)
SECONDS_BETWEEN_COLLECTIONS = 2.0
_seconds = 0.0


class AccuracyError(AssertionError):
    """A check did not pass. `result` holds its verdict and all that it found."""

    def __init__(self, result: Check, _translations: Translations | None = None) -> None:
        super().__init__(result)
        self.result = result
        self._translations = _translations or {}

    def __str__(self) -> str:
        return describe(self.result)


def _public(
    check: Callable[Concatenate[Context, P], Result], kind: type[Result]
) -> Callable[Concatenate[Accuracy, P], Result]:
    """Turns a check, which returns its result, into a method that raises unless it passed."""

    @functools.wraps(check)
    def method(self: Accuracy, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        __tracebackhide__ = True
        only_records = self._context.recordings.serves_interpreter
        if only_records and kind not in RECORDED_KINDS:
            return kind(verdict="skip")
        context, state, borrowed = copy.copy(self._context), DiagnosisState(), Borrowed()

        def store(result: Check) -> None:
            """A comparison that fails inside another check fails that check too."""
            borrowed.close()
            if not isinstance(result, kind):
                result = kind(**{name: getattr(result, name) for name in VERDICT_FIELDS})
            self._context.settings.store_verdict(result)

        context.settings = replace(context.settings, diagnosis=state, store_verdict=store)
        with _garbage_collected():
            result = _outcome(lambda: check(context, *args, **kwargs), kind)
        borrowed.add_to(result)
        add_versions(result, context)
        settle_warnings(result, context.settings.strict)
        result.files |= state.files
        result.diagnosis_stopped = state.stopped
        self._context.report(result)
        result, translations = split_translations(result)
        if result.verdict != "pass" and not (only_records and result.verdict == "fail"):
            raise AccuracyError(result, translations)
        return result

    return method


def _outcome(run: Callable[[], Result], kind: type[Result]) -> Result:
    __tracebackhide__ = True
    files: dict[str, str] = {}
    try:
        return run()
    except NotApplicable as reason:
        return kind(verdict="skip", headline=str(reason))
    except ModelCrashed as crash:
        problem = Problem(
            message=str(crash), side=crash.side, module=crash.module, traceback=crash.traceback
        )
    except CannotCheck as error:
        problem = Problem(message=str(error))
    except (Exception, OurBug) as error:
        if not is_our_bug(error):
            raise
        problem = Problem(message=say("checks.could_not_run", bug=report_bug(error, files)))
    return kind(verdict="error", headline=problem.message, problem=problem, files=files)


@contextmanager
def _garbage_collected() -> Iterator[None]:
    """Calls and modules refer to each other, so their tensors wait for Python's collector.

    That runs by the count of objects, not their size, and would let gigabytes pile up. A
    collection takes about 0.2 s once a framework is loaded, so short checks share one.
    """
    global _seconds
    start = time.perf_counter()
    try:
        yield
    finally:
        _seconds += time.perf_counter() - start
        if _seconds > SECONDS_BETWEEN_COLLECTIONS:
            _seconds = 0.0
            gc.collect()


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
    explore = _public(explore, Exploration)
    invariants = _public(invariants, Invariants)
    convert = _public(convert, Conversion)
    train = _public(train, Training)
    operator = _public(operator, OperatorParity)
    metric = _public(metric, Metrics)
    evaluate = _public(evaluate, Evaluation)
    generate = _public(generate, Generation)
    behaviour = _public(behaviour, Behaviour)
    finetune = _public(finetune, Finetuning)
