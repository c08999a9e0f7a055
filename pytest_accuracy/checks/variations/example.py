"""One call of a model, taken apart into arrays and put together again with others."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from pytest_accuracy.catalogue.specs import Spec
from pytest_accuracy.checks.context import Args, Kwargs, for_side
from pytest_accuracy.checks.variations.drawing import described, evaluated
from pytest_accuracy.checks.variations.inputs import Input, assign_roles
from pytest_accuracy.engine.judging.padding import USUAL_NAME
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.signatures import defaults_of
from pytest_accuracy.settings import SIDES, Pair, pick
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.runner import ForwardRunner
from pytest_accuracy.traces.structure import join

PAD_ID = re.compile(r"pad\w*_(id|idx|index)$")
POSITIONS = re.compile(r"(\b|_)(pos|positions?|positional|wpe)(\b|_)")
PADDING_MASK = re.compile(r"(^|\.|(attention|attn|pad|padding|src|input|key)_)mask$")


class Example:
    """The first model says what the inputs are. The other half of a Pair follows the first."""

    def __init__(self, models: tuple[Model, ...], args: Args, kwargs: Kwargs) -> None:
        self._models, self._side = models, models[0].side
        names = [*parameters(models[0]), *(f"input{at}" for at in range(len(args)))]
        names = [name for name in names if name not in kwargs]
        self._positional, self._named = len(args), dict(zip(names, args, strict=False)) | kwargs
        given = tree.leaves(for_side(self._named, self._side), _is_input)
        if not given:
            raise CannotCheck(say("variations.no_array"))
        specs = {name: each for name, each in given.items() if isinstance(each, Spec)}
        arrays = described(specs)
        self.inputs = [
            Input(name, arrays[name] if name in specs else as_array(each), specs.get(name))
            for name, each in given.items()
        ]
        self._twins = {each.name: (each.name, "{}") for each in self.inputs}
        if models[1:]:
            self._twins = dict(self._paired(given))
        self.call = self.with_arrays(self.arrays) if specs else (args, kwargs)
        self.numbers: dict[str, set[int]] = {}
        """The whole numbers in the models' attributes and configs, by name."""
        self.pad_id = 0
        self._padding: str | None = None

    @property
    def arrays(self) -> dict[str, Array]:
        return {each.name: each.array for each in self.inputs if not each.is_added}

    @property
    def mask(self) -> Input | None:
        """The input that tells the padding: a mask, or else lengths."""
        marking = [each for each in self.inputs if each.role in ("mask", "lengths")]
        marking.sort(key=lambda e: (e.name != self._padding, e.is_decoders, not _is_padding(e)))
        return next(iter(marking), None)

    @property
    def has_padding_mask(self) -> bool:
        """Whether its name promises that the positions which it hides have no effect."""
        return self.mask is not None and (self.mask.name == self._padding or _is_padding(self.mask))

    def is_given(self, parameter: str) -> bool:
        return self._named.get(parameter) is not None

    def study(self, runners: tuple[ForwardRunner, ...], padding: str | None) -> None:
        """Learns what the inputs stand for, from the first runner's pass over the example."""
        for name, number in (each for runner in runners for each in _numbers(runner)):
            self.numbers.setdefault(name, set()).add(number)
        named = (e.name for e in self.inputs if padding in (e.name, e.name.rpartition(".")[2]))
        self._padding = next(named, None)
        assign_roles(self.inputs, runners[0].calls, self.numbers, padding)
        pads = [n for name, found in self.numbers.items() if PAD_ID.search(name) for n in found]
        self.pad_id = next((each for each in pads if each >= 0), 0)
        first = self.inputs[0]
        # Hugging Face's names, which say what the mask means.
        takes_mask = all({"input_ids", USUAL_NAME} <= parameters(m).keys() for m in self._models)
        is_left_out = not (self.is_given(USUAL_NAME) or self.is_given("past_key_values"))
        if takes_mask and is_left_out and first.name == "input_ids":
            ones = np.ones_like(first.array)
            self.inputs.append(Input(USUAL_NAME, ones, role="mask", high=1, is_added=True))

    def with_arrays(self, arrays: Mapping[str, Array]) -> tuple[Args, Kwargs]:
        return self._with(arrays, lambda form, array: evaluated(form.format("x"), {"x": array}))

    def as_source(self, texts: Mapping[str, str]) -> list[str]:
        """Each argument as it is written in a call."""
        sources = {name: _Source(text) for name, text in texts.items()}
        args, kwargs = self._with(sources, lambda form, text: _Source(form.format(text)))
        return [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]

    def _with(
        self, values: Mapping[str, Any], convert: Callable[[str, Any], Any]
    ) -> tuple[Args, Kwargs]:
        def half(outer: str, side: str, inner: str, own: Any) -> Any:
            name = join(outer, inner)
            if side == self._side:
                return values[name]
            if not self._models[1:]:
                return own
            twin, form = self._twins[name]
            return convert(form, values[twin])

        def filled(name: str, value: Any) -> Any:
            if not isinstance(value, Pair):
                return values[name]
            halves = (
                tree.rebuild(pick(value, s), _is_input, lambda n, v, s=s: half(name, s, n, v))  # type: ignore[misc]
                for s in SIDES
            )
            return Pair(*halves)

        named = tree.rebuild(self._named, lambda v: isinstance(v, Pair) or _is_input(v), filled)
        added = (each.name for each in self.inputs if each.is_added and each.name in values)
        items = list((named | {name: values[name] for name in added}).items())
        return tuple(v for _, v in items[: self._positional]), dict(items[self._positional :])

    def _paired(self, given: Mapping[str, Any]) -> Iterator[tuple[str, tuple[str, str]]]:
        """For each of the target's arrays: the baseline's, and source text that converts it."""
        left = dict.fromkeys(given)
        for name, own in tree.leaves(for_side(self._named, "target"), _is_input).items():
            found = (name, "{}") if own is given.get(name) else self._twin_of(name, own)
            if found is None:
                raise CannotCheck(say("variations.unrelated_pair", name=name))
            left.pop(found[0], None)
            yield name, found
        for name in left:
            raise CannotCheck(say("variations.unrelated_pair", name=name))

    def _twin_of(self, name: str, own: Any) -> tuple[str, str] | None:
        if isinstance(own, Spec):
            return None
        wanted = as_array(own)
        for each in sorted(self.inputs, key=lambda each: each.name != name):
            for form in _conversions(each.array, wanted):
                if np.array_equal(evaluated(form.format("x"), {"x": each.array}), wanted):
                    return each.name, form
        return None


class _Source(str):
    def __repr__(self) -> str:
        return str(self)


def parameters(model: Model) -> dict[str, Any]:
    """Of its `forward`, with their defaults. A scripted model may show none."""
    with suppress(ValueError, TypeError, AttributeError):
        return defaults_of(getattr(model.native, model.runtime.forward_method))
    return {}


def _is_padding(marker: Input) -> bool:
    return marker.role == "lengths" or bool(PADDING_MASK.search(marker.name))


def _is_input(value: Any) -> bool:
    return isinstance(value, Spec) or is_array(value)


def _conversions(array: Array, wanted: Array) -> Iterator[str]:
    """Another dtype, another order of axes, or a mask of the other polarity."""
    cast = f".astype({wanted.dtype.name!r})"
    if array.shape == wanted.shape:
        yield "({})" + cast
        yield "(({}) == 0)" + cast
    for axes in permutations(range(array.ndim)) if array.ndim <= 5 else ():
        if tuple(array.shape[axis] for axis in axes) == wanted.shape:
            yield f"({{}}).transpose{axes}{cast}"


def _numbers(runner: ForwardRunner) -> Iterator[tuple[str, int]]:
    modules = runner.structure.modules
    settings: list[Mapping[str, Any]] = [each.settings for each in modules]
    for module in {each.type: each for each in modules if not each.builtin}.values():
        settings += [config.values for config in runner.code_of(module).configs]
    for name, value in (item for each in settings for item in each.items()):
        items = value if isinstance(value, tuple | list) else [value]
        yield from ((name, each) for each in items if type(each) is int)
    for weight in runner.structure.weights:
        is_table = weight.kind != "parameter" or POSITIONS.search(weight.path)
        if is_table and len(weight.value.shape) > 1:
            yield say("variations.table", path=weight.path), max(weight.value.shape[:-1])
