"""The classes and slices that carry a change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.measurement import Measurement, Values
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.statistics import holm, sign_test
from pytest_accuracy.results.metrics import Group

MOST_GROUPS = 40


def find_groups(measurement: Measurement, losses: Values) -> list[Group]:
    """The worst first: by evidence, and then by their share of the drop."""
    if measurement.samples is None:
        return []
    baseline, target = measurement.samples
    total = float(losses.sum())
    groups = []
    for by, labels in measurement.slices.items():
        if len(labels) != len(losses):
            raise CannotCheck(
                say("metrics.slice_length", by=by, label_count=len(labels), loss_count=len(losses))
            )
        for name, rows in _members(labels).items():
            if len(rows) == len(losses):
                continue
            worse, better = int((losses[rows] > 0).sum()), int((losses[rows] < 0).sum())
            groups.append(
                Group(
                    by=by,
                    name=name,
                    samples=len(rows),
                    baseline=float(baseline[rows].mean()),
                    target=float(target[rows].mean()),
                    worse=worse,
                    better=better,
                    share=float(losses[rows].sum()) / total if 0 < total < np.inf else None,
                    p_value=sign_test(worse, better),
                )
            )
    for group, p_value in zip(groups, holm([group.p_value for group in groups]), strict=True):
        group.p_value = p_value
    groups.sort(key=lambda group: (group.p_value, -(group.share or 0), group.better - group.worse))
    return groups[:MOST_GROUPS]


def _members(labels: Sequence[Any]) -> dict[str, list[int]]:
    members = defaultdict(list)
    for row, label in enumerate(labels.tolist() if hasattr(labels, "tolist") else labels):
        for name in label if isinstance(label, list | tuple) else [label]:
            members[str(name)].append(row)
    return members
