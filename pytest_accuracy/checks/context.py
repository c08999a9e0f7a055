"""What a check is given: the settings, the models, and a place to hand its result."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.sides import Sides, paired, random_weights
from pytest_accuracy.errors import CannotCheck, NotApplicable
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.recordings.folder import RecordingFolder
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.runtimes import construction, registry
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.exports import opening
from pytest_accuracy.runtimes.exports.arrays import ArrayRuntime
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.settings import SIDES, Pair, Settings, Side, pick, resolve
from pytest_accuracy.traces import tree

Args = tuple[Any, ...]
Kwargs = dict[str, Any]
RECORDED = "recorded"


def for_side(values: Any, side: Side) -> Any:
    """With each Pair, however deep, replaced by that side's half."""
    return tree.rebuild(values, lambda value: isinstance(value, Pair), lambda _, v: pick(v, side))


def _require_weights(target: Model, setting: str) -> None:
    natives, modules = target.natives, target.structure.modules
    if isinstance(target.runtime, ArrayRuntime) or any(w.grid for w in target.structure.weights):
        raise CannotCheck(say("exports.cannot_load_weights", setting=setting))
    if frozen := [each.path for each in modules if target.runtime.is_frozen(natives[each])]:
        raise CannotCheck(say("checks.frozen", modules=name_modules(frozen), setting=setting))


def _require_no_arguments(factory: Any, side: Side) -> None:
    if inspect.isfunction(factory):
        try:
            inspect.signature(factory, follow_wrapped=False).bind()
        except TypeError as error:
            name = factory.__name__.strip("<>").replace("lambda", "function")
            raise CannotCheck(
                say("exports.factory_takes_arguments", side=side, name=name, error=error)
            ) from None


@dataclass
class Context:
    settings: Settings
    report: Callable[[Check], None] = lambda _result: None
    """Called with every result, before a failing one is raised."""
    fixture: Callable[[str], Any] = lambda _name: None
    """The value of the pytest fixture with this name, or None where there is none."""
    has_fixture: Callable[[str], bool] = lambda _name: False
    """Whether there is such a fixture. It is not set up to find out."""
    recordings: RecordingFolder = field(default_factory=RecordingFolder)
    before_compare: Callable[[Context, Args, Kwargs], None] = lambda *_: None
    verifies_fix: bool = False
    """This is fix mode's second run, which finds the files that the first one wrote."""
    corrected: Callable[[Model], AbstractContextManager[None]] = lambda _model: nullcontext()
    """In that run, it loads the corrected checkpoint into a target that had the wrong weights."""
    carried: dict[int, Any] = field(default_factory=dict)
    """Under `stateful`, the weights that a call has written, by id. They get no random values."""
    _built: dict[tuple[Side, int], tuple[Any, Any]] = field(default_factory=dict)
    _opened: dict[int, tuple[type[Runtime], Any] | None] = field(default_factory=dict)

    def has_one_model(self) -> bool:
        """Whether only one side is given. No model is built to find out."""
        return any(
            getattr(self.settings, side) is None and not self.has_fixture(f"{side}_model")
            for side in SIDES
        )

    def is_one_factory(self) -> bool:
        """Whether the same code builds both sides."""
        baseline, target = self.settings.baseline, self.settings.target
        return self.has_one_model() or (baseline is not None and baseline == target)

    def uses_recording(self, check: str) -> bool:
        """Whether the test's next check of this kind writes a recording, or reads one."""
        if self.recordings.is_recording or self.settings.baseline_runtime == RECORDED:
            return True
        return self._is_alone() and self.recordings.has(check)

    def can_run_target(self) -> bool:
        """While recording: the machine that runs the baseline may lack the target's framework."""
        if self._is_alone() or self.recordings.serves_interpreter:
            return False
        try:
            self.built("target")
        except (CannotCheck, ImportError) as error:
            missing = error if isinstance(error, ImportError) else error.__cause__
            if not isinstance(missing, ImportError) or self.settings.target_runtime:
                raise
            self.recordings.absent_target = say("checks.cannot_import", missing=missing)
            return False
        return True

    def built(self, side: Side) -> Any:
        """What that side's factory or fixture gives, made once; None if there is no such side."""
        is_recorded = side == "baseline" and self.settings.baseline_runtime == RECORDED
        if is_recorded and not self.has_one_model():
            raise NotApplicable(say("checks.needs_live_baseline"))
        given = getattr(self.settings, side)
        if (side, id(given)) not in self._built:
            # `given` is kept too, so that no other object can get its id.
            self._built[side, id(given)] = given, self._build(side, given)
        return self._built[side, id(given)][1]

    def model(self, side: Side) -> Model:
        """Where only one model is given, it serves as both sides."""
        other: Side = "target" if side == "baseline" else "baseline"
        native = self.built(side)
        native = self.built(other) if native is None else native
        if native is None:
            raise CannotCheck(say("checks.no_model"))
        return self._wrap(native, side)

    @contextmanager
    def models(self) -> Iterator[tuple[Model, Model]]:
        """Both models, on their devices and in their dtypes, and the baseline's weights set."""
        baseline, target = map(self.model, SIDES)
        if baseline.is_same_object(target):
            self._require_second_device()
            target = self._wrap(baseline.copied(), "target")
        with self._as_baseline(baseline), self.placed(target):
            yield baseline, target

    def baseline(self) -> AbstractContextManager[Model]:
        """The baseline alone, as `models` would give it."""
        return self._as_baseline(self.model("baseline"))

    @contextmanager
    def placed(self, model: Model) -> Iterator[None]:
        dtype = pick(self.settings.dtype, model.side)
        with model.placed(), self.corrected(model), model.as_dtype(dtype):
            yield

    def runner(self, model: Model, args: Args, kwargs: Kwargs, store: Store) -> LiveRunner:
        args, kwargs = for_side((args, kwargs), model.side)
        model.enters_at_forward, model.shows_writes = False, True
        return LiveRunner(model, args, kwargs, store)

    @contextmanager
    def sides(self, args: Args, kwargs: Kwargs) -> Iterator[Sides]:
        """Runs the baseline on these inputs, and pairs the target with it."""
        with self.models() as models, self.paired(models, args, kwargs) as sides:
            yield sides

    def paired(
        self, models: tuple[Model, Model], args: Args, kwargs: Kwargs
    ) -> AbstractContextManager[Sides]:
        if self.settings.weights != "check":
            _require_weights(models[1], self.settings.weights)
        store = Store(self.settings.memory_mb)
        baseline, target = (self.runner(model, args, kwargs, store) for model in models)
        self.settings.progress(say("common.running_baseline"))
        return paired(baseline, target, self.settings, store)

    @contextmanager
    def prepared(self, args: Args, kwargs: Kwargs) -> Iterator[tuple[Model, Model]]:
        """Both models with `weights` applied, which takes sample inputs to pair them by."""
        with self.models() as models, ExitStack() as stack:
            if self.settings.weights != "check":
                # Data flow corrects the first guess of which weight goes where.
                measure(stack.enter_context(self.paired(models, args, kwargs)))
            yield models

    def _is_alone(self) -> bool:
        """Whether there is one model, and no other device to compare it on."""
        return self.has_one_model() and self.settings.target_runtime is None

    @contextmanager
    def _as_baseline(self, model: Model) -> Iterator[Model]:
        with self.placed(model), ExitStack() as stack:
            if self.settings.weights == "random":
                store = Store(self.settings.memory_mb / 4)
                kept = [w for w, tensor in model.tensors.items() if id(tensor) in self.carried]
                stack.enter_context(
                    model.with_weights(random_weights(model.structure, kept), store)
                )
            yield model

    def _build(self, side: Side, given: Any) -> Any:
        if given is None:
            return self.fixture(f"{side}_model")
        if opening.is_model(given):
            return given
        if isinstance(given, str) and ":" not in given:
            if (found := self.fixture(given)) is None:
                raise CannotCheck(say("checks.no_such_fixture", side=side, given=given))
            return found
        with construction.watching(), crashes_reported(side, say("checks.while_built")):
            factory = resolve(given)
            if opening.is_model(factory):
                return factory
            if not callable(factory):
                raise CannotCheck(say("checks.not_a_factory", side=side, given=given))
            _require_no_arguments(factory, side)
            built = construction.from_factory(factory)
        if built is None:
            raise CannotCheck(say("checks.factory_returned_none", side=side))
        return built

    def _wrap(self, native: Any, side: Side) -> Model:
        if id(native) not in self._opened:
            self._opened[id(native)] = opening.opened(native, side)
            self._built[side, id(native)] = native, native  # No other object may get its id.
        if (found := self._opened[id(native)]) is None:
            known, kind = joined("common.or", sorted(registry.frameworks())), type(native).__name__
            raise CannotCheck(say("exports.not_a_model", side=side, type=kind, frameworks=known))
        (adapter, native), asked = found, getattr(self.settings, f"{side}_runtime")
        if issubclass(adapter, ArrayRuntime) and asked and not registry.split(asked)[1]:
            asked = None  # It is of no framework, and only a device could not be given it.
        runtime = registry.named(asked) if asked and asked != RECORDED else adapter()
        if not isinstance(runtime, adapter):
            raise NotApplicable(
                say("checks.other_framework", side=side, framework=adapter.framework, asked=asked)
            )
        return Model(runtime, native, side)

    def _require_second_device(self) -> None:
        if all(self.built(side) is not None for side in SIDES):
            raise CannotCheck(say("checks.same_object"))
        if self.settings.target_runtime is None:
            raise CannotCheck(say("checks.one_model"))
