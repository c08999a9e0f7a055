"""A metric's own past as its baseline."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from pytest_accuracy.checks.context import Context
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings.pool import Index, Pool
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.results.recording import RecordingUse


class Scores(Struct, omit_defaults=True):
    samples: dict[str, Index] = {}
    """The manifest has each metric's value; where there are samples, their mean."""


def against_recording(
    context: Context, name: str, scores: Mapping[str, Array], *, required: bool
) -> tuple[dict[str, Array] | None, RecordingUse | None]:
    """The recorded scores, which under --accuracy-record are these. Each is 0-d or 1-d."""
    shelf = context.shelf
    if not (shelf.is_recording or required or shelf.has("metric", name)):
        return None, None
    entry = shelf.take("metric", name)
    if shelf.is_recording:
        pool = Pool(context.settings.memory_mb)
        content = Scores({key: pool.add(Value.of(a)) for key, a in scores.items() if a.ndim})
        means = {key: float(array.mean()) for key, array in scores.items()}
        manifest = entry.manifest([repr(means), content, pool.references], scores=means)
        recording, use = entry.record(manifest, Scores, lambda: (content, pool), _moved)
        return restored(recording), use
    before = restored(entry.load(Scores))
    if before.keys() != scores.keys():
        raise entry.stale(f"it has {', '.join(before)}, and the test gives {', '.join(scores)}")
    for key, array in before.items():
        if array.shape != scores[key].shape:
            raise entry.stale(f"{key} had {array.size} scores and now has {scores[key].size}")
    return before, entry.use("compared", "full")


def restored(recording: Recording[Scores]) -> dict[str, Array]:
    found = {key: np.asarray(value) for key, value in recording.manifest.scores.items()}
    with decoding(recording.path):
        samples = recording.content.samples
        return found | {key: np.array(recording.values[samples[key]].read()) for key in samples}


def _moved(old: Recording[Scores], new: Recording[Scores]) -> list[str]:
    before, now = restored(old), restored(new)
    lines = [f"{key} is gone." for key in before if key not in now]
    for key, array in now.items():
        if key not in before:
            lines.append(f"{key} is new.")
        elif not np.array_equal(before[key], array):
            line = f"{key} was {before[key].mean():.6g} and is now {array.mean():.6g}"
            if array.ndim and array.shape == before[key].shape:
                line += f"; {int((array != before[key]).sum())} of {array.size} samples moved"
            lines.append(f"{line}.")
    return lines
