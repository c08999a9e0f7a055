"""What the user hands to `accuracy.evaluate`, checked and read for each side."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from pytest_accuracy.checks.metrics.definitions.by_name import metric_of
from pytest_accuracy.checks.metrics.diagnosis import TwoDefinitions
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.streaming.batches import Batch, batches
from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import SIDES, Pair, Side, pick, resolve

Batches = Mapping[Side, Batch]


@dataclass
class Arguments:
    """Each side's are imported and read only on demand, since its framework may be absent."""

    dataset: Any
    definitions: dict[str, Any]
    preprocess: Any
    predict: Any
    slices: Sequence[str]
    classes: Sequence[str] | Mapping[Any, str] | None
    batch_size: int
    gate: Gate

    def __post_init__(self) -> None:
        self.gate.check_names(list(self.definitions))
        # Both sides are scored by the baseline's definition; the target's is compared with it.
        self.metrics = [metric_of(n, pick(d, "baseline")) for n, d in self.definitions.items()]
        parts = (self.dataset, self.preprocess, self.predict)
        self.pipelines_differ = any(isinstance(part, Pair) for part in parts)
        has_two_definitions = any(isinstance(each, Pair) for each in self.definitions.values())
        self.has_pairs = self.pipelines_differ or has_two_definitions

    def two_sided(self) -> list[TwoDefinitions]:
        return [
            TwoDefinitions(metric, metric_of(metric.name, given.target), given.target)
            for metric, given in zip(self.metrics, self.definitions.values(), strict=True)
            if isinstance(given, Pair)
        ]

    def pipeline(self, model: Model) -> Pipeline:
        stages = (resolve(pick(stage, model.side)) for stage in (self.preprocess, self.predict))
        return Pipeline(model, *stages)

    def batches(self, only: Side | None = None) -> tuple[Batches, Iterator[Batches]]:
        """The first, and all of them. With `only`, that side's dataset serves both."""
        data = self._batches(pick(self.dataset, only) if only else self.dataset)
        if (first := next(data, None)) is None:
            raise CannotCheck(say("metrics.empty_dataset"))
        return first, chain([first], data)

    def _batches(self, dataset: Any) -> Iterator[Batches]:
        size, slices = self.batch_size, self.slices
        if not isinstance(dataset, Pair):
            yield from (dict.fromkeys(SIDES, batch) for batch in batches(dataset, size, slices))
            return
        both = (batches(pick(dataset, side), size, slices) for side in SIDES)
        for done, (baseline, target) in enumerate(zip_longest(*both)):
            if baseline is None or target is None:
                side = "baseline" if baseline is None else "target"
                raise CannotCheck(say("metrics.dataset_ends_early", side=side, done=done))
            yield {"baseline": baseline, "target": target}
