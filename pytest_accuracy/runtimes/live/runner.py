"""A live model as a runner."""

from __future__ import annotations

import ast
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.numerics import thresholds
from pytest_accuracy.numerics.dtypes import Array, is_16_bit, rounding
from pytest_accuracy.numerics.slices import SliceFloors, has_small_slices
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.results.causes import CorrectedCheckpoint, Edit
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.casting import cast
from pytest_accuracy.runtimes.expressions.computation import LiveComputation
from pytest_accuracy.runtimes.expressions.listening import sites_run
from pytest_accuracy.runtimes.live import checkpoints, floors
from pytest_accuracy.runtimes.live.changing import changed
from pytest_accuracy.runtimes.live.compiled import CompiledCalls
from pytest_accuracy.runtimes.live.describing import describe_code
from pytest_accuracy.runtimes.live.devices import DeviceWatch
from pytest_accuracy.runtimes.live.editing import functions_of
from pytest_accuracy.runtimes.live.kernels import with_ties_kept
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.observed import Observed
from pytest_accuracy.runtimes.live.rebuilding import Rebuilder
from pytest_accuracy.runtimes.live.scope import LiveScope
from pytest_accuracy.runtimes.live.state import attributes_set, state_restored
from pytest_accuracy.runtimes.live.walk import Walk
from pytest_accuracy.source.files import Sources
from pytest_accuracy.traces.building import Build
from pytest_accuracy.traces.calls import Call, End, Key, Operation, Padding, Slot, Trace
from pytest_accuracy.traces.changes import (
    BreakTies,
    Change,
    EditConstruction,
    LoadWeights,
    WidenOperator,
)
from pytest_accuracy.traces.code import Callee, Definition, ModuleCode, ScriptWords
from pytest_accuracy.traces.expressions import Computation, Site
from pytest_accuracy.traces.runner import (
    SEED,
    Ability,
    Capture,
    CompiledCall,
    Detour,
    ForwardRunner,
    Observer,
    Replacement,
    Run,
    Runner,
    Scope,
    Seen,
    as_first_run,
)
from pytest_accuracy.traces.structure import Module, Weight
from pytest_accuracy.traces.switches import Platform, Switch


class Live(Runner):
    """What a live model can do, whether it makes forward passes or training steps."""

    abilities = frozenset(Ability)

    def __init__(self, model: Model, memory_mb: float) -> None:
        super().__init__(model.side, model.structure)
        self.model, self.memory_mb, self.device = model, memory_mb, model.device
        self.files = model.source_files()
        self._code: dict[Module, ModuleCode] = {}
        self._rebuilder = Rebuilder(model)

    def environment(self, inputs: Iterable[Value] = ()) -> Environment:
        return self.model.environment(inputs)

    @property
    def changes(self) -> Sequence[Change]:
        return self.model.changes

    def changed(self, changes: Sequence[Change]) -> AbstractContextManager[None]:
        return changed(self.model, changes, self.memory_mb)

    def code_of(self, module: Module) -> ModuleCode:
        if module not in self._code:
            model, native = self.model, self.model.natives[module]
            callee = model.callee(type(native))
            self._code[module] = describe_code(model.runtime, native, callee, model.definition)
        return self._code[module]

    def build_of(self, module: Module, alone: bool = False) -> Build | None:
        return self._rebuilder.build_of(module, alone)

    def history_of(self, weight: Weight) -> Build | None:
        return self._rebuilder.history_of(weight)

    def rebuilt(
        self, build: Build, file: str = "", edit: Edit | None = None, only: Module | None = None
    ) -> EditConstruction:
        return self._rebuilder.rebuilt(build, file, edit, only)

    def save_corrected(
        self, changes: Sequence[LoadWeights], folder: Path, root: Path
    ) -> CorrectedCheckpoint | None:
        return checkpoints.save_corrected(self.model, changes, folder, root, self.memory_mb)

    def find(self, name: str) -> Callee | None:
        found = self.model.runtime.find(name)
        return None if found is None else self.model.callee(found)

    def scope(
        self, function: Definition, statement: ast.stmt, run: Callable[[], object]
    ) -> Scope | None:
        if not functions_of(self.model, function):
            return None
        return LiveScope(self.model, function, statement, run)

    def computation(self, run: Callable[[], object], sources: Sources) -> Computation | None:
        is_training = not isinstance(self, ForwardRunner)
        return LiveComputation(self.model, run, sources, Store(self.memory_mb / 4), is_training)

    def platform(self) -> Platform:
        return self.model.platform()

    def switches(self) -> list[Switch]:
        return [each for each in self.model.switches() if each.is_on]

    def mode_call(self, training: bool) -> str:
        return self.model.runtime.mode_call(training)

    def script_words(self) -> ScriptWords | None:
        return self.model.runtime.script_words


class LiveRunner(Live, ForwardRunner):
    def __init__(
        self, model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], store: Store
    ) -> None:
        super().__init__(model, store.budget_mb)
        self._inputs, self.store = (args, kwargs), store
        self._collectives = model.runtime.exchanges_class()
        self.unreplayed = self._collectives.refused
        self._reruns: dict[tuple[object, ...], floors.Moves] = {}
        self._files_run: set[str] | None = None
        self._padded: Mapping[Key, Array] = {}

    @cached_property
    def trace(self) -> Trace:
        calls = self.run(Capture(self.store)).without_crash().calls
        self.files |= {call.site.file for call in calls if call.site}
        return Trace(self.structure, calls)

    def run(self, observer: Observer) -> Run:
        walk = Observed(self.model, observer)
        run = self._finish(walk, partial(walk.first, *self._inputs))
        self.seconds = self.seconds or run.seconds
        return run

    def repeat(self, call: Call, observer: Observer, seed: int = SEED) -> Run:
        walk = Observed(self.model, observer)
        with attributes_set(self._collectives, {"is_experiment": True}):
            return self._finish(walk, partial(walk.repeat, call, seed))

    def _finish(self, walk: Observed, start: Callable[[], None]) -> Run:
        run, began = (
            Run(walk.calls, kernel_errors=walk.kernels.errors, ties=walk.ties),
            time.monotonic(),
        )
        try:
            with self._alone():
                start()
        except ModelCrashed as crash:
            run.crash = crash
        run.seconds = time.monotonic() - began
        self.is_compiled = self.model.runtime.has_met_compiled_code
        self.has_collectives = bool(self._collectives)
        return run

    def _alone(self) -> AbstractContextManager[object]:
        """The first run talks to the other ranks. Later ones get the same answers without them."""
        return self.model.runtime.on_its_own(self._collectives)

    def survey(self) -> list[Call]:
        # Another runner, since what the other ranks answer will change when weights are loaded.
        other = LiveRunner(self.model, *self._inputs, Store(self.memory_mb / 4))
        calls = other.run(Capture(other.store)).calls
        self.has_collectives = other.has_collectives
        return calls

    def operations(
        self, call: Call, skipped: Callable[[Call], bool], only: re.Pattern[str] | None = None
    ) -> list[Operation]:
        observer = _Skipping(skipped, self.store)
        observer.only_operations = only
        self.repeat(call, observer).without_crash()
        return observer.operations

    def sites_run(self, function: Definition) -> set[Site]:
        if function.file not in self.files_run():
            return set()

        def run() -> None:
            with self._alone():
                Walk(self.model).repeat(self.calls[0])

        return sites_run(self.model, run, function)

    def files_run(self) -> set[str]:
        # A profiler that is running could not be put back.
        if self._files_run is None and sys.getprofile() is None:
            walk = _Profiled(self.model)
            with self._alone():
                walk.repeat(self.calls[0])
            self._files_run = set(map(os.path.abspath, walk.files))
        return self.files | (self._files_run or set())

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        is_float64 = slot.value.dtype == "float64"
        in_float64 = None if is_float64 else self._distance(slot, fixed, floors.InFloat64)
        # With only a few elements, one run may land close by luck.
        is_small = np.prod(slot.value.shape) < thresholds.FEW_ELEMENTS
        # Adding a mask of -1e9 erases a score in float32 but not in float64. That is not noise.
        plausible = thresholds.IMPLAUSIBLE_ROUNDINGS * rounding(slot.value.dtype)
        # Nor is it noise where a card's kernel computes something else than the host's.
        is_suspect = in_float64 is not None and (in_float64 > plausible or self.platform().is_card)
        if in_float64 is not None and not is_small and not is_suspect:
            return in_float64
        seeds = range(thresholds.PERTURBED_RUNS if is_small else 1)
        perturbed = max(self._distance(slot, fixed, floors.Perturbed, n) or 0.0 for n in seeds)
        return max(perturbed, min(in_float64 or 0.0, thresholds.FLOAT64_OVER_PERTURBED * perturbed))

    def slice_floors(self, slot: Slot, fixed: Set[Slot]) -> SliceFloors | None:
        is_float64 = slot.value.dtype == "float64"
        reruns = [] if is_float64 else [self._rerun(slot, fixed, floors.InFloat64)]
        is_small = has_small_slices(slot.value.shape)
        if is_small or not any(slot in each.slices for each in reruns):
            seeds = range(thresholds.PERTURBED_RUNS if is_small else 1)
            reruns += [self._rerun(slot, fixed, floors.Perturbed, seed) for seed in seeds]
        errors = [each.slices[slot] for each in reruns if slot in each.slices]
        shape, least = slot.value.shape, rounding(slot.value.dtype)
        return SliceFloors.of(np.max(errors, 0), shape, least) if errors else None

    def low_precision_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        if dtype not in floors.IN_16_BITS:
            return None
        is_small = np.prod(slot.value.shape) < thresholds.FEW_ELEMENTS
        seeds = range(thresholds.PERTURBED_RUNS if is_small else 1)
        found = (self._distance(slot, fixed, floors.IN_16_BITS[dtype], seed) for seed in seeds)
        return max((each for each in found if each is not None), default=None)

    def leave_out_of_floors(self, padding: Padding) -> None:
        """A row that is all masked may be so noisy that its floor would pass a fault elsewhere."""
        self._padded = padding.places
        self._reruns.clear()

    def value_again(self, slot: Slot, fixed: Set[Slot]) -> Array | None:
        rerun = floors.Rerun(self.model, fixed, 0, self.model.changes_of(WidenOperator))
        rerun.watched = slot
        with self._alone(), suppress(ModelCrashed):
            rerun.run(floors.scope_of(slot, fixed))
        return rerun.seen

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._distance(slot, fixed, floors.Reseeded) or 0.0

    def _distance(
        self, slot: Slot, fixed: Set[Slot], kind: type[floors.Rerun], seed: int = 0
    ) -> float | None:
        return self._rerun(slot, fixed, kind, seed).whole.get(slot)

    def _rerun(
        self, slot: Slot, fixed: Set[Slot], kind: type[floors.Rerun], seed: int = 0
    ) -> floors.Moves:
        scope = floors.scope_of(slot, fixed)
        key = kind, seed, scope, fixed
        if key not in self._reruns:
            moves = self._moves(kind(self.model, fixed, seed), scope)
            # A tie that goes the other way would make a floor under which any fault could pass.
            largest = thresholds.IMPLAUSIBLE_ROUNDINGS * rounding("float32")
            if kind.is_rounding and max(moves.whole.values(), default=0) > largest:
                with suppress(ModelCrashed):
                    if self.choices:
                        rerun = kind(self.model, fixed, seed, [BreakTies(self.choices, largest)])
                        moves = self._moves(rerun, scope)
            self._reruns[key] = moves
        return self._reruns[key]

    def _moves(self, rerun: floors.Rerun, scope: Call) -> floors.Moves:
        rerun.padded = self._padded
        # It may have no float64 kernel, say. What it reached is still good.
        with self._alone(), suppress(ModelCrashed):
            rerun.run(scope)
        return rerun.moves

    @contextmanager
    def in_dtype(self, dtype: str | None, store: Store) -> Iterator[ForwardRunner]:
        model, runtime = self.model, self.model.runtime
        with ExitStack() as stack:
            if dtype == "float32":
                for weight in (each for each in model.structure.weights if each.kind == "constant"):
                    if is_16_bit(runtime.dtype_of(tensor := model.tensors[weight])):
                        old = runtime.swap(tensor, cast(runtime, tensor, dtype))
                        stack.callback(runtime.swap, tensor, old)
                stack.enter_context(runtime.in_float32())
            stack.enter_context(model.as_dtype(dtype))
            yield LiveRunner(model, *self._inputs, store)

    @contextmanager
    def after_a_call(self) -> Iterator[ForwardRunner]:
        model, before = self.model, dict(vars(self.model))
        with state_restored(model, model.structure.root), ExitStack() as stack:
            stack.callback(vars(model).update, before)
            with self.model.runtime.eagerly(), with_ties_kept(model):
                model.advance(*self._inputs)
            model.describe()
            yield LiveRunner(model, *self._inputs, self.store)

    def keep_ties(self, change: BreakTies) -> None:
        self.model.ties = [change]

    def unrestored(self) -> list[str]:
        return list(self.model.writes.unrestored)

    def compiled_calls(self) -> dict[Call, CompiledCall]:
        return self._compiled.found()

    def run_compiled(self, call: Call) -> dict[str, Array]:
        return self._compiled.run(call)

    @cached_property
    def _compiled(self) -> CompiledCalls:
        return CompiledCalls(self.model, self.calls[0])

    def detours(self) -> tuple[Run, list[Detour]] | None:
        runtime = self.model.runtime
        if runtime.device is None or len(runtime.devices()) < 2:
            return None
        watch = DeviceWatch(self.model, runtime.device)
        try:
            with self._alone():
                watch.first(*self._inputs)
        except ModelCrashed as crash:
            return Run(crash=crash), watch.detours
        return Run(), watch.detours


class _Skipping(Observer):
    def __init__(self, skipped: Callable[[Call], bool], store: Store) -> None:
        super().__init__(store)
        self._skipped = skipped

    def skips(self, call: Call) -> bool:
        return self._skipped(call)

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        return as_first_run(call, end, tensors) if self.only_operations else {}


class _Profiled(Walk):
    """A file of plain functions shows in no module and no call, but it does in a profile."""

    def around(self, stack: ExitStack) -> None:
        self.files: set[str] = set()

        def note(frame: FrameType, _event: str, _argument: object) -> None:
            self.files.add(frame.f_code.co_filename)

        stack.callback(sys.setprofile, None)
        sys.setprofile(note)
