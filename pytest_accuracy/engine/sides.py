"""Sets two runners up for a comparison: pairs their weights, and loads them if asked to."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from math import prod

import numpy as np

from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.judging.weights import weight_error
from pytest_accuracy.engine.pairing.links import Link, Links, loading
from pytest_accuracy.engine.pairing.names import Names
from pytest_accuracy.engine.pairing.weights import pair_weights
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import squeezed
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.calls import MOST_OPERATIONS, Call, Operation
from pytest_accuracy.traces.changes import LoadWeights
from pytest_accuracy.traces.runner import Ability, ForwardRunner
from pytest_accuracy.traces.stored import SummarisedRunner
from pytest_accuracy.traces.structure import Structure, Weight, is_saved, role


@dataclass
class Sides:
    baseline: ForwardRunner
    target: ForwardRunner
    settings: Settings
    store: Store
    links: Links
    names: Names
    loaded: ExitStack | None = None
    """Under weights="copy" or "random", it gives the target its own weights back."""
    returns_logits: bool = False
    """The check knows that the outputs go into a softmax, where all masks are alike."""

    @property
    def isolates(self) -> bool:
        """Whether the target can be given the baseline's tensors, so that no error is carried."""
        return self.target.can(Ability.ISOLATE) and self.baseline.can(Ability.TENSORS)

    @property
    def has_function(self) -> bool:
        """Whether one side is a callable, whose weights and layers cannot be seen."""
        return self.baseline.structure.root.is_function or self.target.structure.root.is_function

    @property
    def has_graph(self) -> bool:
        """Whether one side is exported, so that some weights may have become its constants."""
        return self.baseline.structure.root.is_graph or self.target.structure.root.is_graph

    @cached_property
    def quantised(self) -> list[Weight]:
        """The target's quantised weights, except those that the baseline has quantised alike."""

        def is_alike(link: Link | None) -> bool:
            return link is not None and bool(
                link.sources[0].grid or not weight_error(link, "exact")
            )

        weights = (each for each in self.target.structure.weights if each.grid)
        return [each for each in weights if not is_alike(self.links.by_target.get(each))]

    @cached_property
    def differing_weights(self) -> list[Link]:
        """Where the target runs on its own weights."""
        links = self.links.by_target.values() if self.settings.weights == "check" else ()
        paths = {k: [n for w in (k.target, k.sources[0]) for n in enclosing(w.path)] for k in links}
        return [k for k in paths if not is_ignored(self.settings, paths[k]) and weight_error(k)]

    def link(self, links: Collection[Link]) -> None:
        self.links = self.links.with_links(links)
        vars(self).pop("differing_weights", None)
        if self.loaded:
            # What no checkpoint holds is the port's own work, so it is judged, not copied.
            saved = (link for link in links if link.sources[0].kind != "constant")
            self.loaded.enter_context(self.target.changed([loading(saved)]))


@contextmanager
def paired(
    baseline: ForwardRunner, target: ForwardRunner, settings: Settings, store: Store
) -> Iterator[Sides]:
    """Runs the baseline. Afterwards the target has its own weights again."""
    if not (baseline.can(Ability.TENSORS) and target.can(Ability.TENSORS)):
        if getattr(settings.tolerance, "rtol", None) is not None:
            raise CannotCheck(say("engine.tolerance_needs_tensors"))
        baseline, target = SummarisedRunner(baseline, store), SummarisedRunner(target, store)
    is_loaded = settings.weights == "check"
    links, names = pair_weights(
        baseline.structure,
        baseline.calls,
        target.structure,
        target.survey,
        settings.mapping,
        is_loaded,
        (partial(_all_operations, baseline), partial(_all_operations, target)),
    )
    if not is_loaded and not links.by_target and any(map(is_saved, target.structure.weights)):
        raise CannotCheck(say("engine.no_weight_to_copy", weights=settings.weights))
    with ExitStack() as stack:
        sides = Sides(baseline, target, settings, store, links, names, None if is_loaded else stack)
        sides.link(links.by_target.values())
        yield sides


def _all_operations(runner: ForwardRunner, call: Call) -> list[Operation]:
    """A list that is cut short would mislead, so it is left empty."""
    if runner.can(Ability.OPERATIONS) and not runner.has_collectives:
        with suppress(CannotCheck):
            operations = runner.operations(call, lambda _: False)
            return operations if len(operations) < MOST_OPERATIONS else []
    return []


def random_weights(structure: Structure, kept: Collection[Weight] = ()) -> LoadWeights:
    """Values that keep activations near 1, with no zeros or ones for a fault to hide behind."""
    weights = (
        weight
        for weight in filter(is_saved, structure.weights)
        if not (weight.tied_to or weight in kept)
        and (weight.kind != "buffer" or role(weight)[1] in ("mean", "variance"))
    )
    return LoadWeights({w: Value(w.value.shape, "float32", partial(_random, w)) for w in weights})


def _random(weight: Weight) -> Array:
    part, shape = role(weight)[1], weight.value.shape
    generator = np.random.default_rng(zlib.crc32(weight.path.encode()))
    noise = np.asarray(generator.standard_normal(shape, np.float32))
    if part == "variance":
        return np.exp(0.3 * noise)
    if len(shape) > 1:
        return noise / np.float32(prod(squeezed(shape)[1:]) ** 0.5)
    return 0.1 * noise + np.float32(part == "weight")
