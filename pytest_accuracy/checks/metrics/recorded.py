"""Uses a metric's recorded value as its baseline."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from pytest_accuracy.checks.context import Context
from pytest_accuracy.messages import say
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
    """The recorded scores; --accuracy-record first stores these. Each is 0-d or 1-d."""
    recordings = context.recordings
    if not (recordings.is_recording or required or recordings.has("metric", name)):
        return None, None
    entry = recordings.take("metric", name)
    if recordings.is_recording:
        pool = Pool(context.settings.memory_mb)
        content = Scores({key: pool.add(Value.of(a)) for key, a in scores.items() if a.ndim})
        means = {key: float(array.mean()) for key, array in scores.items()}
        manifest = entry.manifest([repr(means), content, pool.references], scores=means)
        recording, use = entry.record(manifest, Scores, lambda: (content, pool), _moved)
        return restored(recording), use
    before = restored(entry.load(Scores))
    if before.keys() != scores.keys():
        raise entry.stale(
            say(
                "metrics.recorded_other_metrics",
                recorded=", ".join(before),
                given=", ".join(scores),
            )
        )
    for key, array in before.items():
        if array.shape != scores[key].shape:
            raise entry.stale(
                say("metrics.score_count_changed", name=key, old=array.size, new=scores[key].size)
            )
    return before, entry.use("compared", "full")


def restored(recording: Recording[Scores]) -> dict[str, Array]:
    found = {key: np.asarray(value) for key, value in recording.manifest.scores.items()}
    with decoding(recording.path):
        samples = recording.content.samples
        return found | {key: np.array(recording.values[samples[key]].read()) for key in samples}


def _moved(old: Recording[Scores], new: Recording[Scores]) -> list[str]:
    before, now = restored(old), restored(new)
    lines = [say("metrics.metric_gone", name=key) for key in before if key not in now]
    for key, array in now.items():
        if key not in before:
            lines.append(say("metrics.metric_new", name=key))
        elif not np.array_equal(before[key], array):
            line = say("metrics.value_changed", name=key, old=before[key].mean(), new=array.mean())
            if array.ndim and array.shape == before[key].shape:
                line += say(
                    "metrics.samples_moved",
                    moved=int((array != before[key]).sum()),
                    size=array.size,
                )
            lines.append(say("common.full_stop", text=line))
    return lines
