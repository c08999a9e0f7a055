"""Runs both models on one derived input, and judges what they return and write."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from pytest_accuracy.checks.context import Args, Context, Kwargs
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.checks.variations.example import Example
from pytest_accuracy.checks.variations.running import (
    forget_tensors,
    layers_shown,
    not_finite,
    quietly,
    require_indices_in_range,
)
from pytest_accuracy.checks.variations.variation import Variation, arrays_of
from pytest_accuracy.engine.judging.measure import screen
from pytest_accuracy.engine.judging.padding import USUAL_NAME
from pytest_accuracy.engine.sides import Sides, paired
from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import rounding
from pytest_accuracy.numerics.thresholds import FAINT_BY_CHANCE, REDRAWS
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.exploration import Outcome
from pytest_accuracy.runtimes.live.coverage import Coverage
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.settings import DiagnosisState, Settings
from pytest_accuracy.traces.runner import Observer


@dataclass
class Trial:
    outcome: Outcome
    error: float | None = None
    reason: str = ""
    comparison: Comparison | None = None
    crash: ModelCrashed | None = None

    @property
    def fails(self) -> bool:
        return self.outcome in ("fail", "crash")


class Trials:
    """`sides` are those of the example, whose weights stay paired and loaded meanwhile."""

    def __init__(
        self, context: Context, models: tuple[Model, Model], example: Example, sides: Sides
    ) -> None:
        self._context, self._models, self._example, self._sides = context, models, example, sides
        self._not_finite = not_finite(sides.baseline.calls[0])
        self.done: dict[Variation, Trial] = {}
        self.coverage = Coverage()
        self.warnings: list[str] = []
        with self.coverage.watching():
            sides.target.run(Observer())

    def accepts(self, variation: Variation) -> bool:
        """Whether the baseline runs."""
        runner = self._runners(self._call(variation), Store(0))[0]
        with quietly(), layers_shown(*self._models, shown=False), suppress(ModelCrashed):
            require_indices_in_range(runner)
            return not runner.run(Observer()).crash
        return False

    def of(self, variation: Variation) -> Trial:
        if variation not in self.done:
            self._context.settings.progress(say("exploration.trying", inputs=str(variation)))
            trial = self._tried(variation)
            if self._is_faint(trial) and self._is_by_chance(variation):
                self.warnings.append(say("warnings.faint_by_chance", inputs=str(variation)))
                trial = Trial("pass", trial.error, say("exploration.by_chance"))
            self.done[variation] = trial
        return self.done[variation]

    def diagnosed(self, variation: Variation) -> Comparison:
        """As `compare` would judge it, layer by layer."""
        settings = self.settings_for(variation)
        with quietly(), self._after(variation.earlier):
            result = self._compared(variation, settings)
            if variation.padding and [c.kind for c in result.root_causes] == ["unexplained"]:
                # Padding that leaks is wrong only at padded positions in the layer that leaks it.
                return self._compared(variation, replace(settings, padding=None))
            return result

    def settings_for(self, variation: Variation) -> Settings:
        """The padding is ours, so we know its mask, whatever that is called."""
        settings, mask = self._context.settings, self._example.mask
        is_padded = variation.padding and mask and mask.role == "mask"
        if mask and is_padded and settings.padding == "auto" and USUAL_NAME not in mask.name:
            return replace(settings, padding=mask.name)
        return settings

    def _is_faint(self, trial: Trial) -> bool:
        """Over its limit, and yet so near that rounding could have done it."""
        if not (result := trial.comparison) or self._context.settings.tolerance != "auto":
            return False
        wrong = [each.error for each in result.outputs if not each.within_limit]
        most = FAINT_BY_CHANCE * rounding("float32")
        return bool(wrong) and all(each is not None and each <= most for each in wrong)

    def _is_by_chance(self, variation: Variation) -> bool:
        """Among the rows of many inputs, one may cancel to little but rounding. A fault repeats."""
        others = (replace(variation, seed=variation.seed + 10 * n) for n in range(1, REDRAWS + 1))
        return all(self._tried(each).outcome == "pass" for each in others)

    def _tried(self, variation: Variation) -> Trial:
        if variation.earlier:
            for alone in (variation.earlier, replace(variation, earlier=None)):
                if alone != Variation() and (trial := self.of(alone)).outcome != "pass":
                    return Trial("dropped", reason=trial.reason)
        try:
            with quietly(), self._after(variation.earlier):
                return self._judged(variation)
        except ModelCrashed as crash:
            if crash.side == "target":
                return Trial("crash", reason=str(crash), crash=crash)
            return Trial("dropped", reason=str(crash))
        except CannotCheck as error:
            return Trial("dropped", reason=str(error))

    def _judged(self, variation: Variation) -> Trial:
        settings = replace(
            self.settings_for(variation),
            layers=False,
            diagnosis_seconds=0,
            diagnosis=DiagnosisState(),
            store_verdict=lambda _result: None,
        )
        try:
            with layers_shown(*self._models, shown=False):
                trial = self._screened(variation, settings)
        except ModelCrashed as crash:
            if crash.side == "baseline":
                raise
            trial = self._screened(variation, settings)  # Again, to name the layer.
        if trial:
            return trial
        result = self._compared(variation, settings)
        if result.verdict == "error":
            return Trial("dropped", reason=result.headline)
        if result.verdict == "fail":
            errors = (each.error or 0.0 for each in result.outputs if not each.within_limit)
            return Trial("fail", max(errors, default=None), comparison=result)
        self.warnings += result.warnings
        return Trial("pass")

    def _screened(self, variation: Variation, settings: Settings) -> Trial | None:
        """None if it takes a whole comparison to tell."""
        store = Store(settings.memory_mb)
        baseline, target = self._runners(self._call(variation), store)
        require_indices_in_range(baseline)
        with ExitStack() as stack:
            stack.callback(forget_tensors, baseline.calls)
            if not_finite(baseline.calls[0]) - self._not_finite:
                return Trial("dropped", reason=say("exploration.baseline_not_finite"))
            require_indices_in_range(target)
            sides = replace(self._sides, baseline=baseline, target=target, store=store, loaded=None)
            if variation.earlier:  # That call may have given the models other tensors.
                own = replace(settings, weights="check")
                sides = stack.enter_context(paired(baseline, target, own, store))
            with self.coverage.watching(target):
                found = screen(sides)
            stack.callback(forget_tensors, found.calls)
            # Only a whole comparison runs compiled code as it is compiled.
            if not (found.mismatches or found.having("fault", "untrusted") or target.is_compiled):
                self.warnings += found.outputs.warnings
                errors = (each.error for each in found.having("ok"))
                return Trial("pass", max(errors, default=None))
        return None

    def _compared(self, variation: Variation, settings: Settings) -> Comparison:
        context = copy.copy(self._context)
        context.settings = settings
        with context.paired(self._models, *self._call(variation)) as sides:
            return compare_sides(sides)

    @contextmanager
    def _after(self, earlier: Variation | None) -> Iterator[None]:
        with ExitStack() as stack:
            for runner in self._runners(self._call(earlier), Store(0)) if earlier else ():
                with self.coverage.watching() if runner.side == "target" else ExitStack():
                    stack.enter_context(runner.after_a_call())
            yield

    def _call(self, variation: Variation) -> tuple[Args, Kwargs]:
        return self._example.with_arrays(arrays_of(self._example, variation))

    def _runners(self, call: tuple[Args, Kwargs], store: Store) -> list[LiveRunner]:
        return [self._context.runner(model, *call, store) for model in self._models]
