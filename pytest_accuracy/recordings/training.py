"""The baseline's training, written to a recording and answered from one."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import rounding
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.runner import RecordedRunner
from pytest_accuracy.recordings.steps import (
    Numbers,
    Steps,
    StoredDraw,
    StoredPass,
    StoredRule,
    StoredStep,
    StoredUse,
)
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import Files, restore_structure
from pytest_accuracy.results.check import Environment
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Key
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.steps import Draw, Floor, Pass, Rule, Shares, Step, Use, Values
from pytest_accuracy.traces.training import TrainingRunner
from pytest_accuracy.traces.tree import is_plain


def store_step(step: Step, pool: Pool, files: Files) -> StoredStep:
    return StoredStep(
        plain.encode(step.loss),
        _numbers(step.batch, pool),
        _numbers(step.before, pool),
        _numbers(step.after, pool),
        [store_pass(each, pool) for each in step.passes],
        _numbers(step.raw, pool),
        _numbers(step.gradients, pool),
        {
            path: StoredRule(
                rule.optimizer,
                plain.encode_all({n: v for n, v in rule.settings.items() if is_plain(v)}),
                plain.encode_all(rule.state),
            )
            for path, rule in step.rules.items()
        },
        step.updates,
        [
            StoredUse(
                use.name,
                files.store(use.place),
                plain.encode_all(use.settings),
                _numbers(use.tensors, pool),
            )
            for use in step.uses
        ],
    )


def store_pass(made: Pass, pool: Pool) -> StoredPass:
    return StoredPass(
        made.module,
        sorted(made.training),
        made.mixed_precision,
        _numbers(made.outputs, pool),
        _numbers(made.cotangents, pool),
        [StoredDraw(draw.rate, draw.module) for draw in made.draws],
    )


def _numbers(values: Values, pool: Pool) -> Numbers:
    return {name: pool.add(values[name]) for name in values}


class RecordedTraining(TrainingRunner):
    def __init__(self, recording: Recording[Steps], root: Path, side: Side = "baseline") -> None:
        self.recording, self._files = recording, Files(root)
        content, first = recording.content, recording.content.forward
        as_forward = Recording(recording.path, recording.manifest, first, recording.values)
        self.first_pass = RecordedRunner(as_forward, root, side) if first.calls else None
        with decoding(recording.path):
            stored = self.first_pass and self.first_pass.structure
            super().__init__(side, stored or restore_structure(first.structure, recording.values))
            own = set(map(self._files.path, first.sources))
            self.files = self.first_pass.files if self.first_pass else own
            self.opening = self._pass(content.opening)
            self._steps = [self._step(n, each) for n, each in enumerate(content.steps, 1)]
            self._drift = [float(plain.decode(loss)) for loss in content.drift]
            self._scaled = self._values(content.with_scaled_dropout)
            self._flow = {
                (each.module, each.call, each.end, each.name): recording.values[each.value]
                for each in content.flow
            }

    def environment(self, inputs: Iterable[Value] = ()) -> Environment:
        return structs.replace(self.recording.manifest.environment or Environment(runtime=""))

    def steps(self, store: Store | None = None) -> Generator[Step]:
        yield from (replace(step) for step in self._steps)

    def floors(self, step: Step, precision: str, blur: float = 0.0) -> Mapping[str, Floor]:
        content = self.recording.content
        coarser = max(rounding(precision) / rounding(content.precision), 1.0)
        if coarser > 1:
            self.left_out[say("recordings.gradient_floors_scaled", dtype=precision)] = None
        recorded = content.steps[step.number - 1].floors
        return {path: Floor(coarser * a, coarser * b) for path, (a, b) in recorded.items()}

    @contextmanager
    def forward(
        self, step: Step | None, index: int, store: Store, arguments: Any = None
    ) -> Iterator[ForwardRunner | None]:
        yield self.first_pass if self._is_first(step, index) else None

    def flow(
        self,
        step: Step,
        index: int,
        instead: Pass | None = None,
        given: Mapping[Key, Value] | None = None,
    ) -> Mapping[Key, Value]:
        return self._flow if self._is_first(step, index) else {}

    def with_scaled_dropout(self, step: Step) -> Values:
        return self._scaled

    def gradients_with_scaled_dropout(self, step: Step) -> Shares:
        return self.recording.content.gradients_with_scaled_dropout

    def fresh_masks(self, step: Step) -> list[Draw] | None:
        stored = self.recording.content.steps[step.number - 1].fresh_masks
        return None if stored is None else [Draw(draw.rate, draw.module) for draw in stored]

    def drift(self) -> list[float]:
        return self._drift

    def needed_live(self) -> list[str]:
        return [*self.left_out, *(self.first_pass.needed_live() if self.first_pass else ())]

    def _is_first(self, step: Step | None, index: int) -> bool:
        if step is None or (step.number, index) == (1, 0):
            return True
        self.left_out[say("recordings.later_pass_not_recorded")] = None
        return False

    def _step(self, number: int, stored: StoredStep) -> Step:
        passes = stored.passes
        if stored.fresh_masks is None and self.first_pass:
            # An older recording also lists the layers that checkpointing ran again in backward.
            inner = {call.module.path for call in self.first_pass.calls} - {""}
            passes = [each for each in passes if each.module not in inner]
        return Step(
            number,
            self._values(stored.batch),
            self._values(stored.before),
            self._values(stored.after),
            float(plain.decode(stored.loss)),
            [self._pass(each) for each in passes],
            self._values(stored.raw),
            self._values(stored.gradients),
            {
                path: Rule(r.optimizer, plain.decode_all(r.settings), plain.decode_all(r.state))
                for path, r in stored.rules.items()
            },
            stored.updates,
            [
                Use(
                    use.name,
                    self._files.restore(use.place),
                    plain.decode_all(use.settings),
                    self._values(use.tensors),
                )
                for use in stored.uses
            ],
        )

    def _pass(self, stored: StoredPass) -> Pass:
        return Pass(
            stored.module,
            stored.training,
            stored.mixed_precision,
            self._values(stored.outputs),
            self._values(stored.cotangents),
            [Draw(draw.rate, draw.module) for draw in stored.draws],
        )

    def _values(self, numbers: Numbers) -> Values:
        return {name: self.recording.values[number] for name, number in numbers.items()}
