"""The forward passes that `generate` and `evaluate` record, each as `compare` would record it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from typing import TypeVar

from pytest_accuracy.checks.context import RECORDED, Context
from pytest_accuracy.checks.forward import recording as record
from pytest_accuracy.checks.forward.check import paired_with
from pytest_accuracy.checks.forward.history import (
    hold_to_recorded_precision,
    may_edit_recorded_source,
    require_current,
    since,
)
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.errors import CannotCheck, NotApplicable
from pytest_accuracy.messages import say
from pytest_accuracy.recordings.folder import Entry
from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.manifest import read_manifest
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.recordings.storage import Recording
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import Settings

T = TypeVar("T")


def uses_recording(context: Context, check: str, has_pairs: bool, has_goal: bool = False) -> bool:
    """With a Pair among its arguments, or with a goal, one model needs no recording."""
    if context.has_one_model() and not context.recordings.is_recording:
        if has_pairs and context.settings.baseline_runtime != RECORDED:
            return False
        if (has_pairs or has_goal) and not context.recordings.has(check):
            return False
    return context.uses_recording(check)


def has_live_target(context: Context, has_pairs: bool) -> bool:
    """While recording: whether there is also something to compare the baseline with."""
    is_one_model_twice = has_pairs and context.has_one_model()
    return not context.recordings.serves_interpreter and (
        is_one_model_twice or context.can_run_target()
    )


def load(entry: Entry, kind: type[T]) -> Recording[T]:
    """Format 1 had no such recordings and skipped these checks, so its folders still do."""
    folder = entry.recordings.folder
    if folder and not (entry.recordings.interpreter or entry.path.exists()):
        for path in folder.rglob("*.yaml"):
            with suppress(CannotCheck):
                if read_manifest(path).format == 1:
                    raise NotApplicable(say("upgrades.recorded_before", check=entry.check))
    return entry.load(kind)


def record_passes(
    context: Context, entry: Entry, model: Model, calls: Sequence[Inputs]
) -> list[str]:
    """Returns their fingerprints, by which the check's own recording knows them."""
    fingerprints = []
    for number, call in enumerate(calls, 1):
        part = entry.part(number)
        recording, _ = record.forward(context, part, model, call.args, call.kwargs, "full")
        fingerprints.append(recording.manifest.fingerprint)
    for number in count(len(calls) + 1):
        if not entry.part(number).path.exists():
            break
        entry.part(number).path.unlink()
    return fingerprints


class RecordedPasses:
    """Compares a live model with them. It is the baseline itself where the target is absent."""

    def __init__(
        self, context: Context, entry: Entry, fingerprints: Sequence[str], model: Model
    ) -> None:
        self._context, self._entry, self._fingerprints = context, entry, fingerprints
        self._model = model
        self.settings: Settings = context.settings
        self.first = self._runner(0)
        if model.side == "baseline":
            self.settings = record.for_baseline_alone(context.settings, model)
        else:
            require_current(
                context, entry, self.first.recording, self.first.recording.content, None
            )

    @contextmanager
    def prepared(self, call: Inputs) -> Iterator[None]:
        """Applies `weights`. `call` is the target's for the first pass, to pair weights by."""
        with ExitStack() as stack:
            if self.settings.weights != "check":
                inputs = call.args, call.kwargs
                sides = paired_with(self.first, self._model, inputs, self.settings)
                measure(stack.enter_context(sides))
            yield

    def compare(self, index: int, call: Inputs, returns_logits: bool = False) -> Comparison:
        baseline = self._runner(index) if index else self.first
        with paired_with(baseline, self._model, (call.args, call.kwargs), self.settings) as sides:
            sides.returns_logits = returns_logits
            result = compare_sides(sides)
        if self._context.is_one_factory() and self.settings.dtype is None:
            hold_to_recorded_precision(result, baseline)
        self.first.left_out |= dict.fromkeys(baseline.needed_live())
        return result

    def add_history(self, result: Check) -> None:
        """Says what was compared with, and what has changed since."""
        use = result.recording = self._entry.use("compared", "full")
        use.needed_live = list(dict.fromkeys(self.first.needed_live()))
        sides = self.first.structure, self._model.structure
        use.changes = since(self.first.recording.content, *sides, result, self.settings)

    def _runner(self, index: int) -> RecordedRunner:
        recording = self._entry.part(index + 1).load(Forward)
        if [recording.manifest.fingerprint] != list(self._fingerprints[index : index + 1]):
            raise self._entry.stale(say("upgrades.part_of_another", name=recording.path.name))
        runner = RecordedRunner(recording, self.settings.root)
        if may_edit_recorded_source(self._context, recording.content):
            runner.files.clear()
        return runner
