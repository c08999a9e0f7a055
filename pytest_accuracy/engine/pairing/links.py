"""Which of the baseline's weights each of the target's stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import prod

import numpy as np

from pytest_accuracy.engine.pairing.forks import Branch
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import Fusion, Shape, squeezed
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.changes import LoadWeights
from pytest_accuracy.traces.structure import Module, Structure, Weight, is_saved, role


@dataclass(frozen=True, eq=False)
class Fold:
    """A convolution or a Linear of the baseline, with the batch norm that follows it."""

    layer: Mapping[str, Weight]
    norm: Mapping[str, Weight]
    """Both are by role."""
    eps: float

    def weight(self) -> Array:
        kernel = self.layer["weight"].value.read()
        return (kernel.T * self._factor()).T.astype(kernel.dtype)

    def bias(self) -> Array:
        shifted = _read(self.layer, "bias", 0) - _read(self.norm, "mean", 0)
        bias = shifted * self._factor() + _read(self.norm, "bias", 0)
        return bias.astype(self.layer["weight"].value.read().dtype)

    def _factor(self) -> Array:
        return _read(self.norm, "weight", 1) / np.sqrt(_read(self.norm, "variance", 1) + self.eps)


def _read(weights: Mapping[str, Weight], part: str, default: float) -> Array:
    return np.asarray(weights[part].value.read() if part in weights else default, np.float64)


@dataclass(eq=False)
class Link:
    target: Weight
    sources: list[Weight]
    method: str
    is_certain: bool = False
    """The isolated run must not correct it, whatever the data flow suggests."""
    fusion: Fusion | None = None
    transpose_sources: bool = False
    transpose_target: bool = False
    """Each is set if that side stores its matrix as (in, out)."""
    fold: Fold | None = None

    def expected(self) -> Array:
        """The baseline's values, laid out as the target stores them."""
        if self.fold:
            return self.fold.weight() if role(self.target)[1] == "weight" else self.fold.bias()
        arrays = [source.value.read() for source in self.sources]
        arrays = [array.squeeze().T if self.transpose_sources else array for array in arrays]
        array = self.fusion.apply(arrays, 0) if self.fusion else arrays[0]
        array = array.squeeze().T if self.transpose_target else array
        return array.reshape(self.target.value.shape)

    @property
    def value(self) -> Value:
        """`expected`, read only when it is needed."""
        return Value(self.target.value.shape, self.sources[0].value.dtype, self.expected)

    def transposed(self) -> Link:
        return replace(self, transpose_sources=not self.transpose_sources)

    def fits(self) -> bool:
        size = sum(prod(source.value.shape) for source in self.sources)
        if self.fusion and self.fusion.part is not None:
            size = size * self.fusion.sizes[self.fusion.part] // sum(self.fusion.sizes)
        return size == prod(self.target.value.shape)


@dataclass
class Links:
    transposed: set[Module] = field(default_factory=set)
    """Modules of either side that store their matrix as (in, out)."""
    by_target: dict[Weight, Link] = field(default_factory=dict)
    used: set[Weight] = field(default_factory=set)
    branches: dict[Module, Branch] = field(default_factory=dict)
    """For the layers of either side that neither a name nor a value has paired."""
    is_on_trial: bool = False
    """Some links are guesses among layers of one shape, which no run has tested yet."""

    def __contains__(self, weight: Weight) -> bool:
        return weight in self.by_target or weight in self.used

    def add(self, link: Link) -> None:
        self.by_target[link.target] = link
        self.used.update(link.sources)

    def with_links(self, changed: Iterable[Link]) -> Links:
        result = replace(self, by_target={}, used=set())
        for link in (self.by_target | {link.target: link for link in changed}).values():
            result.add(link)
        return result

    def of(self, module: Module) -> list[Link]:
        return [self.by_target[weight] for weight in module.weights if weight in self.by_target]

    def unpaired(self, structure: Structure) -> list[Weight]:
        """Those of one side's saved weights that have no match."""
        return [weight for weight in structure.weights if is_saved(weight) and weight not in self]

    def is_transposed(self, weight: Weight) -> bool:
        return weight.owner in self.transposed and len(squeezed(weight.value.shape)) == 2

    def shape(self, weight: Weight) -> Shape:
        """Without axes of size 1, and a matrix as (out, in)."""
        return squeezed(weight.value.shape)[:: -1 if self.is_transposed(weight) else 1]

    def between(self, source: Weight, target: Weight, method: str) -> Link | None:
        """A link of one weight to one, if their shapes allow it."""
        transpose = self.is_transposed(source) != self.is_transposed(target)
        if (shape := self.shape(target)) != self.shape(source):
            if len(shape) != 2 or shape[::-1] != self.shape(source):
                return None
            transpose = not transpose
        return Link(target, [source], method, transpose_sources=transpose)

    def by_role(self, source: Module, target: Module, method: str) -> list[Link]:
        sources = {role(weight): weight for weight in source.weights}
        pairs = ((sources[role(w)], w) for w in target.weights if role(w) in sources)
        return [link for pair in pairs if (link := self.between(*pair, method))]

    def fused(
        self, sources: list[Weight], targets: list[Weight], method: str, groups: int = 1
    ) -> list[Link]:
        """Links several weights on one side with the one that holds them all on the other."""
        parts = sources if len(sources) > 1 else targets
        sizes = tuple((self.shape(part) or (1,))[0] for part in parts)
        return [
            Link(
                target,
                sources,
                method,
                fusion=Fusion(sizes, groups, None if parts is sources else index),
                transpose_sources=self.is_transposed(sources[0]),
                transpose_target=self.is_transposed(target),
            )
            for index, target in enumerate(targets)
        ]


def loading(links: Iterable[Link], label: str = "", with_dtype: bool = False) -> LoadWeights:
    """The change that gives the target the baseline's values for these weights."""
    return LoadWeights({link.target: link.value for link in links}, with_dtype, label=label)
