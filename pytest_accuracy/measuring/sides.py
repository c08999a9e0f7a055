"""Sets two models up for a comparison: pairs their weights, and loads them if asked to."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.measuring.baseline import Baseline
from pytest_accuracy.measuring.walk import Capture
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import squeezed
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.pairing.links import Link, Links, role
from pytest_accuracy.pairing.names import Names
from pytest_accuracy.pairing.structural import is_saved
from pytest_accuracy.pairing.weights import pair_weights
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.structure import Weight
from pytest_accuracy.settings import Settings


@dataclass
class Sides:
    """A baseline that has run, and the target with its inputs."""

    baseline: Baseline
    target: Model
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    settings: Settings
    store: Store
    links: Links
    names: Names
    load: Callable[[Iterable[Link]], None]
    """Under weights="copy" or "random", gives the target the baseline's values for these."""

    @property
    def share_kernels(self) -> bool:
        """torch_npu and MindSpore call the same kernels on Ascend, so none can be to blame."""
        weights = (*self.baseline.structure.weights, *self.target.structure.weights)
        kinds = {each.device.partition(":")[0] for each in weights if each.kind == "parameter"}
        return bool(kinds) and kinds <= {"npu", "Ascend"}


@contextmanager
def paired(
    baseline: Baseline,
    target: Model,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    settings: Settings,
    store: Store,
) -> Iterator[Sides]:
    """Afterwards the target has its own weights again."""

    def survey() -> list[Call]:
        capture = Capture(target, Store(settings.memory_mb / 4))
        with suppress(ModelCrashed):  # The run that is judged will report it.
            capture.first(args, kwargs)
        return capture.calls

    is_loaded = settings.weights == "check"
    links, names = pair_weights(
        baseline.structure, baseline.calls, target.structure, survey, settings.mapping, is_loaded
    )
    with ExitStack() as stack:

        def load(changed: Iterable[Link]) -> None:
            # What no checkpoint holds is the port's own work, so it is judged, not copied.
            saved = (link for link in changed if link.sources[0].kind != "constant")
            arrays = () if is_loaded else ((link.target, link.expected()) for link in saved)
            stack.enter_context(target.with_weights(arrays, store))

        if not is_loaded and not links.by_target and any(map(is_saved, target.structure.weights)):
            raise CannotCheck(
                f"weights={settings.weights!r} found no weight of the target with a shape that the "
                "baseline has. Build both with the same configuration, or give a `mapping`."
            )
        load(links.by_target.values())
        yield Sides(baseline, target, args, kwargs, settings, store, links, names, load)


def random_weights(model: Model) -> Iterator[tuple[Weight, Array]]:
    """Values that keep activations near 1, with no zeros or ones for a fault to hide behind."""
    for weight in filter(is_saved, model.structure.weights):
        part, shape = role(weight)[1], weight.value.shape
        if weight.tied_to or (weight.kind == "buffer" and part not in ("mean", "variance")):
            continue
        generator = np.random.default_rng(zlib.crc32(weight.path.encode()))
        noise = np.asarray(generator.standard_normal(shape, np.float32))
        if part == "variance":
            yield weight, np.exp(0.3 * noise)
        elif len(shape) > 1:
            yield weight, noise / np.float32(prod(squeezed(shape)[1:]) ** 0.5)
        else:
            yield weight, 0.1 * noise + np.float32(part == "weight")
