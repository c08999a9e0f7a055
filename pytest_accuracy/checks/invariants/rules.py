"""Each rule as claims about inputs that are derived from the example."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.context import for_side
from pytest_accuracy.checks.invariants.claims import Claim, Inputs, Judge
from pytest_accuracy.checks.variations.example import Example, parameters
from pytest_accuracy.checks.variations.sizes import batch_of, free_sizes, telling_numbers
from pytest_accuracy.checks.variations.variation import (
    Size,
    Variation,
    arrays_of,
    padded_axis,
    padding_of,
)
from pytest_accuracy.errors import CannotCheck, ModelCrashed, NotApplicable
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.effects import CACHE_NAME
from pytest_accuracy.traces.runner import Observer

Arrays = Mapping[str, Array]
SHORTEST, LONG, LONGEST, STEPS = 8, (67, 33, 16), 300, 3
WINDOW = re.compile("window|chunk|local")


class Rules:
    """A rule raises NotApplicable where it says nothing of this model or these inputs."""

    def __init__(self, example: Example, model: Model, judge: Judge) -> None:
        self._example, self._model, self._judge = example, model, judge
        self._sizes = free_sizes(example, self._accepts)
        self._batch = batch_of(self._sizes)
        lengths = [each for each in self._sizes if each is not self._batch]
        self._length = min(lengths, key=lambda each: not each.axes[0][0].is_decoders, default=None)
        single = Variation(seed=1).at(self._batch, 1)
        self._single = single if self._accepts(single) else Variation(seed=1)

    def claims(self, rule: str) -> Iterator[Claim]:
        return getattr(self, f"_of_{rule}")()

    def _of_batch(self) -> Iterator[Claim]:
        if not (batch := self._batch):
            raise NotApplicable(say("invariants.no_batch"))
        size = batch.usual if batch.usual > 1 else 3
        # What a model returns at padded positions is no result, and padding has its own rule.
        mask = self._example.mask
        is_padded = bool(mask and mask.role == "mask" and mask.array.min() != mask.array.max())
        whole = self._arrays(Variation(seed=2 * is_padded).at(batch, size))
        four = self._arrays(Variation(seed=1).at(batch, 4))
        for words, arrays, start, end, times in (
            (say("invariants.first_sample", size=size), whole, 0, 1, size),
            (say("invariants.last_sample", size=size), whole, size - 1, size, size),
            (say("invariants.two_samples"), four, 0, 2, 2),
        ):
            small = self._call(self._cut(arrays, batch, start, end))
            large = self._call(arrays)
            yield Claim(words, small, large, is_at_end=start > 0, times=times, of_caches=True)

    def _of_padding(self, side: Any = "right") -> Iterator[Claim]:
        example, axis = self._example, padded_axis(self._example)
        if not (axis and example.has_padding_mask):
            raise NotApplicable(say("invariants.no_mask"))
        length = next((each for each in self._sizes if axis in each.axes), None)
        if side == "left" and (not length or any(each.length_of for each in example.inputs)):
            raise NotApplicable(say("invariants.no_left_padding"))
        alone = replace(self._at_least(length, SHORTEST), padding=side)
        for padded in dict.fromkeys([alone, alone.at(self._batch, 2)] if length else [alone]):
            padding, arrays = padding_of(example, padded), self._arrays(padded)
            assert padding is not None
            real, total = padding.lengths[0], padding.length
            if not length:
                other = self._call(self._with_other_end(arrays, real, total))
                words = say("invariants.other_padding")
                yield Claim(words, self._call(arrays), other, kept=(real, total), of_wholes=True)
                continue
            start = total - real if side == "left" else 0
            small = self._cut(arrays, length, start, start + real)
            if is_in_batch := padded != alone:
                small = self._cut(small, self._batch, 0, 1)
            kind = "invariants.padded_in_batch" if is_in_batch else "invariants.padded"
            # On the left, the first sample's real positions are its last. So it is the last too.
            large = self._reversed(arrays) if side == "left" and is_in_batch else arrays
            yield Claim(
                say(kind, real=real, total=total, side=side),
                self._call(small),
                self._call(large),
                is_at_end=side == "left",
                of_wholes=not is_in_batch,
            )

    def _of_left_padding(self) -> Iterator[Claim]:
        return self._of_padding("left")

    def _of_earlier_call(self) -> Iterator[Claim]:
        numbers = [n + 1 for n in telling_numbers(self._example) if n < LONGEST]
        usual = self._length.usual if self._length else 1
        longer = sorted({n for n in (*numbers[-2:], *LONG, 2 * usual) if n > usual}, reverse=True)
        choices = (self._single.at(self._length, n) for n in longer if self._length)
        longest, own = next(filter(self._accepts, choices), None), self._example.call
        for earlier in filter(None, [Variation(), Variation(seed=1), longest]):
            words = say("invariants.after_call", earlier=str(earlier))
            before = self._call(self._arrays(earlier))
            yield Claim(words, own, own, before, of_wholes=True, of_caches=True)

    def _of_causal(self) -> Iterator[Claim]:
        length, shape = self._length, self._example.inputs[0].array.shape
        variation = self._at_least(length, SHORTEST)
        arrays = self._arrays(variation)
        total = variation.size(length) if length else shape[1] if shape[1:] else 0
        for kept in dict.fromkeys(n for n in (total // 2, total - 1) if n > 0):
            words = say("invariants.first_positions", kept=kept, total=total)
            if length:
                yield Claim(
                    words, self._call(self._cut(arrays, length, 0, kept)), self._call(arrays)
                )
            else:
                other = self._call(self._with_other_end(arrays, kept, total))
                yield Claim(words, self._call(arrays), other, kept=(kept, total))

    def _of_cache(self) -> Iterator[Claim]:
        taken, length = parameters(self._model), self._length
        names = (n for n in taken if CACHE_NAME.search(n) and taken[n] is None)
        name = next((n for n in names if not re.search("^use_|position", n)), None)
        if name is None or length is None or self._example.is_given(name):
            raise NotApplicable(say("invariants.no_cache"))
        windows = [n for n, name in telling_numbers(self._example).items() if WINDOW.search(name)]
        past = [n + STEPS + 1 for n in windows if n < LONGEST]
        variation = self._at_least(length, max([SHORTEST, *past]))
        arrays, total = self._arrays(variation), variation.size(length)
        first = max(total - STEPS, 1)

        def positions(start: int, end: int, **more: Any) -> Inputs:
            args, kwargs = self._call(self._cut(arrays, length, start, end, is_step=True))
            switch = {"use_cache": True} if "use_cache" in taken else {}
            return args, {n: v for n, v in kwargs.items() if n != "labels"} | switch | more

        if (cache := self._cache_after(positions(0, first))) is None:
            raise NotApplicable(say("invariants.no_cache"))
        if self._judge.measure(Claim("", positions(0, first), positions(0, total))).fails:
            raise CannotCheck(say("invariants.cache_needs_causal"))
        for at in range(first, total):
            step = positions(at, at + 1, **{name: cache})
            if "cache_position" in taken and not self._runs(step):
                step[1]["cache_position"] = np.array([at])
            words = say("invariants.cached_step", position=at)
            yield Claim(words, step, positions(0, at + 1), is_at_end=True)
            cache = self._cache_after(step)

    def _cache_after(self, inputs: Inputs) -> Any:
        """Under a name such as past_key_values, or last in a tuple."""
        self._judge.runner(inputs)
        output = self._model.run(*inputs)
        if isinstance(output, tuple | list) and not hasattr(output, "_fields"):
            return output[-1] if output[1:] else None
        named = output._asdict() if hasattr(output, "_asdict") else output
        items = (named if isinstance(named, Mapping) else tree.attributes_of(named)).items()
        return next((v for n, v in items if CACHE_NAME.search(str(n)) and v is not None), None)

    def _at_least(self, size: Size | None, least: int) -> Variation:
        longer = self._single.at(size, max(size.usual, least)) if size else self._single
        return longer if self._accepts(longer) else self._single

    def _cut(
        self, arrays: Arrays, size: Size | None, start: int, end: int, is_step: bool = False
    ) -> Arrays:
        """In a cached step, a mask still covers the positions that came before."""
        cut = dict(arrays)
        for given, axis in (at for at in (size.axes if size else ()) if at[0].name in cut):
            array, step = cut[given.name], size.steps.get((given, axis), 1) if size else 1
            is_keys = is_step and given.role in ("mask", "triangle") and axis == array.ndim - 1
            cut[given.name] = array.take(range(0 if is_keys else start * step, end * step), axis)
        for given in (each for each in self._example.inputs if each.length_of):
            if size and given.length_of in size.axes:
                cut[given.name] = np.minimum(cut[given.name], end - start)
        return cut

    def _reversed(self, arrays: Arrays) -> Arrays:
        axes = self._batch.axes if self._batch else ()
        return {**arrays, **{e.name: np.flip(arrays[e.name], at).copy() for e, at in axes}}

    def _with_other_end(self, arrays: Arrays, kept: int, total: int) -> Arrays:
        """Other values in the first sample, from a position on."""
        changed, other = dict(arrays), self._arrays(replace(self._single, seed=2))
        for given in self._example.inputs:
            if given.role in ("values", "ids") and given.array.shape[1:2] == (total,):
                changed[given.name] = arrays[given.name].copy()
                changed[given.name][0, kept:] = other[given.name][0, kept:]
        if all(changed[name] is arrays[name] for name in arrays):
            raise NotApplicable(say("invariants.no_positions"))
        return changed

    def _arrays(self, variation: Variation) -> Arrays:
        return arrays_of(self._example, variation)

    def _call(self, arrays: Arrays) -> Inputs:
        return for_side(self._example.with_arrays(arrays), self._model.side)

    def _accepts(self, variation: Variation) -> bool:
        return self._runs(self._call(self._arrays(variation)))

    def _runs(self, inputs: Inputs) -> bool:
        with suppress(ModelCrashed):
            return not self._judge.runner(inputs).run(Observer()).crash
        return False
