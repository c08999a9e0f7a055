"""A layer as an operator: its weights become inputs that both sides are lent."""

from __future__ import annotations

import math
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces.operands import Case, Operand, cast
from pytest_accuracy.traces.structure import Weight


def weights_of(layer: Model | None) -> dict[str, Weight]:
    return {
        f"layer.{weight.path}": weight
        for weight in (layer.structure.weights if layer else ())
        if is_float(weight.value.dtype) and weight.kind != "constant" and not weight.tied_to
    }


def as_layer(runtime: Runtime, function: Any) -> Model | None:
    is_layer = isinstance(function, runtime.module_class)
    return Model(runtime, function, "target") if is_layer else None


def paired(baseline: Mapping[str, Weight], target: Mapping[str, Weight]) -> dict[str, Weight]:
    """The target's weights under the baseline's names: by name, and the rest in their order."""
    spare = [weight for name, weight in target.items() if name not in baseline]
    pairs = {}
    for name, weight in baseline.items():
        match = target.get(name) or next((each for each in spare if each.kind == weight.kind), None)
        spare = [each for each in spare if each is not match]
        if match and _without_ones(match) == _without_ones(weight):
            pairs[name] = match
    if len(pairs) != len(baseline) or spare:
        expected, actual = (
            ", ".join(f"{w.path} {w.value.shape}" for w in side.values()) or say("training.none")
            for side in (baseline, target)
        )
        raise CannotCheck(say("runtimes.weights_do_not_pair", baseline=expected, target=actual))
    return pairs


def _without_ones(weight: Weight) -> list[int]:
    return [size for size in weight.value.shape if size != 1]


def require_equal(baseline: Mapping[str, Weight], target: Mapping[str, Weight]) -> None:
    for name, weight in baseline.items():
        if not np.array_equal(weight.value.read().ravel(), target[name].value.read().ravel()):
            raise CannotCheck(say("runtimes.weights_differ", path=weight.path))


def with_weights(case: Case, weights: Mapping[str, Weight], random: bool) -> Case:
    operands = {}
    for name, weight in weights.items():
        array = _random(weight) if random else weight.value.read()
        dtype = case.dtype if is_float(case.dtype) else weight.value.dtype
        operands[name] = Operand(cast(array, dtype), weight.is_trainable, is_weight=True)
    return replace(case, operands=case.operands | operands)


def _random(weight: Weight) -> Any:
    generator, shape = np.random.default_rng(zlib.crc32(weight.path.encode())), weight.value.shape
    if len(shape) > 1:
        return generator.standard_normal(shape) / math.sqrt(math.prod(shape[1:]))
    # Positive, since it may be a variance.
    return generator.uniform(0.5, 1.5, shape)
