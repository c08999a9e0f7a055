"""Says in sentences how the two computations differ."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable
from functools import cached_property

import numpy as np

from pytest_accuracy.causes.code.attention import plainly, wrongly_attended
from pytest_accuracy.causes.code.cuts import Cut
from pytest_accuracy.causes.code.difference import Difference, Region
from pytest_accuracy.causes.code.rendering import Rendering
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float, widen
from pytest_accuracy.numerics.masks import marked
from pytest_accuracy.numerics.relations import Relation, relate
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Expressions
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.expressions import Step
from pytest_accuracy.traces.structure import Module

MOST_KNOWN = 16


class Wording:
    """For the first step of a cut."""

    def __init__(self, difference: Difference, cut: Cut) -> None:
        self._difference = difference
        self.step = min(cut, key=lambda each: each.position)
        self._wanted = cut[self.step]

    @cached_property
    def _baseline(self) -> tuple[Region, Step] | None:
        """Its source's step with the wanted value, or else its operation."""
        wanted, is_same = (
            self._wanted.source and self._wanted.source.value,
            self._difference.agreement.is_rearranged,
        )
        for region in self._difference.baselines if wanted else ():
            moved = [each for step in region.agreed for each in region.moves(step)]
            for step in (*region.steps, *moved):
                if step.value and wanted and is_same(step.value, wanted):
                    return region, step
        return None

    @cached_property
    def _renderings(self) -> tuple[Rendering, Rendering] | None:
        if self._baseline is None:
            return None
        own = Rendering(self._difference.target, self.step, lambda _step: None)
        region, step = self._baseline
        if step not in region and step.maker.site and not self._targets_name(step):
            region = region.ending_at(step.maker)  # Its name alone would say nothing.
            step = step.maker
        return Rendering(region, step, self._targets_name), own

    def _targets_name(self, theirs: Step) -> ast.expr | None:
        """One value has one name in both computations. An operation has no names of its own."""
        difference, value = self._difference, theirs.value
        steps = difference.target.before([self.step])
        is_same: Callable[[Value, Value], bool] = difference.agreement.is_equal
        if theirs.frame < 0:
            weights = difference.fault.baseline.structure.weights
            if weight := next((each for each in weights if each.value is value), None):
                return ast.Name(weight.name)
            steps += [*difference.computation.steps[::-1], *difference.baseline_steps]
            is_same = difference.agreement.is_rearranged
        named = (s for s in steps if s.frame >= 0 and isinstance(s.node, ast.Name | ast.Attribute))
        return next((s.node for s in named if s.value and value and is_same(s.value, value)), None)

    @property
    def computation(self) -> Expressions | None:
        if self._renderings is None:
            return None
        baseline, target = map(str, self._renderings)
        return Expressions(baseline=baseline, target=target) if baseline != target else None

    @property
    def baseline_place(self) -> Place | None:
        if self._baseline is None:
            return None
        region, step = self._baseline
        return step.maker.place if step.maker in region else step.place

    @property
    def baseline_module(self) -> Module | None:
        """The one in whose code the wanted value is made."""
        return self._baseline[1].maker.owner if self._baseline else None

    @property
    def baseline_steps(self) -> list[Step]:
        return self._baseline[0].before([self._baseline[1]])[::-1] if self._baseline else []

    @cached_property
    def relation(self) -> Relation | None:
        """Between the wrong value and the right one. It is evidence, and never the advice."""
        assert self.step.value is not None
        known = [(n, v) for n, v in self._difference.code.known.items() if is_float(v.dtype)]
        arrays = {name: value.read() for name, value in known[:MOST_KNOWN]}
        tolerance = self._difference.agreement.tolerance
        return relate(self._wanted.value.read(), self.step.value.read(), tolerance, arrays)

    @cached_property
    def attended(self) -> str | None:
        return wrongly_attended(self._difference, self._masks)

    def facts(self) -> list[str]:
        """The most telling first."""
        attended = self.attended
        words = self.relation and not attended and self.relation.words
        found = [attended, say("causes.its_value_is", words=words) if words else None]
        found += [self._unused_input(), None if attended else self._extent()]
        return [each for each in found if each]

    def steps(self) -> str | None:
        if self._renderings is None or self.computation is None:
            return None
        theirs, ours = (each.words(self._difference.fault.matches) for each in self._renderings)
        missing, extra = (
            ", ".join(list(Counter(a) - Counter(b))[:4])
            for a, b in ((theirs, ours), (ours, theirs))
        )
        if missing and extra:
            return say("causes.other_steps", baseline=missing, target=extra)
        if missing:
            return say("causes.steps_missing", names=missing)
        if extra:
            return say("causes.steps_extra", names=extra)
        return say("causes.steps_reordered" if theirs != ours else "causes.other_operands")

    @cached_property
    def _masks(self) -> dict[str, Array]:
        """The tensors of two values that either side names, with the target's names first."""
        own, known = self._difference.computation.steps, self._difference.in_baseline
        right = (
            each for each in own if each.value and self._is_mask(each) and known.has(each.value)
        )
        steps = (*right, *self._difference.baseline_steps)
        named = (each for each in steps if isinstance(each.node, ast.Name) and each.frame >= 0)
        inputs = self._difference.code.inputs.items()
        found = {name: value.read() for name, value in inputs if marked(value.read()) is not None}
        for step in named:
            if step.value and self._is_mask(step):
                found.setdefault(ast.unparse(step.node), step.value.read())
        return found

    def _is_mask(self, step: Step) -> bool:
        return self._difference.agreement.is_mask(step.value)

    def _unused_input(self) -> str | None:
        """An input of the baseline's steps, such as a mask, that the target's do not depend on."""
        used, is_same = _sources(self.step), self._difference.agreement.is_rearranged
        for step in self.baseline_steps:
            if (
                step.value
                and step.frame >= 0
                and isinstance(step.node, ast.Name)
                and not step.inputs()
            ):
                if self._is_mask(step):  # The target may have it in any form.
                    is_unused = not any(map(self._is_mask, used))
                else:
                    is_unused = self._difference.in_target.has(step.value)
                    is_unused &= not any(e.value and is_same(e.value, step.value) for e in used)
                if is_unused:
                    return say("causes.input_unused", name=step.node.id)
        return None

    def _extent(self) -> str | None:
        """Where the wrong elements are, if they keep to a part of the tensor."""
        own: Value | None = self.step.value
        if own is None or own.shape != self._wanted.value.shape or len(own.shape) < 2:
            return None
        right, wrong = widen(self._wanted.value.read()), widen(own.read())
        typical = np.median(np.abs(right))
        with np.errstate(invalid="ignore"):
            limit = 100 * self._difference.agreement.tolerance * (np.abs(right) + typical)
            is_off = np.abs(wrong - right) > limit
        if not is_off.any():
            return None
        for name, mask in self._masks.items():
            if (
                mask.ndim > 1
                and mask.shape == is_off.shape[: mask.ndim]
                and marked(mask) is not None
            ):
                values, counts = np.unique(
                    mask[is_off.reshape(*mask.shape, -1).any(-1)], return_counts=True
                )
                # A few wrong positions may all have one value of the mask by chance.
                if len(values) == 1 and 2 * counts[0] >= (mask == values[0]).sum():
                    return say("causes.wrong_only_where", name=name, value=plainly(values[0]))
        for axis, indices in enumerate(map(np.unique, np.nonzero(is_off))):
            first, last = int(indices[0]), int(indices[-1])
            is_clear = is_off.sum() >= max(4, is_off.size * len(indices) / own.shape[axis] / 4)
            if is_clear and len(indices) == last - first + 1 < own.shape[axis]:
                index = first if first == last else f"{first}:{last + 1}"
                return say("causes.wrong_only_at", index=", ".join([*":" * axis, str(index)]))
        return None


def _sources(step: Step) -> list[Step]:
    found = {step: None}
    for each in (pending := [step]):
        new = [one for one in each.inputs() if one not in found]
        found |= dict.fromkeys(new)
        pending += new
    return list(found)
