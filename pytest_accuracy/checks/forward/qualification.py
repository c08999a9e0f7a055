"""Tries this package on a device: right models must pass there, and planted faults be found."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pytest_accuracy.catalogue import devices
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.thresholds import LARGEST_TF32_GAP
from pytest_accuracy.results.causes import RootCause, largest_entries
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import describe
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.settings import Pair, Settings

IMAGES = np.random.default_rng(0).standard_normal((4, 3, 8, 8), np.float32)
LOUD = np.sign(IMAGES) * 6e4  # These fit float16, and their sums do not.
DTYPES = ("float32", "float16", "bfloat16", "int64", "int32", "bool")


@dataclass(frozen=True)
class Probe:
    name: str
    failure: str | None = None
    notes: Sequence[str] = ()


class _Failed(Exception):
    """The message says what the probe saw."""


def qualify(name: str, baseline: str | None = None) -> Iterator[Probe]:
    """Against the host, unless a `baseline` is named. Raises CannotCheck if a device is absent."""
    runtime = registry.named(name)
    for each in (runtime, registry.named(baseline or name)):
        if each.framework not in SAMPLES:
            raise CannotCheck(say("forward.no_sample_model", framework=each.framework))
    try:
        host = registry.named(baseline or "torch:cpu").name
    except CannotCheck:
        host = name
    run, half = partial(_compare, host, name), Pair(None, "float16")
    probes: dict[str, Callable[[], Sequence[str]]] = {
        say("forward.step_round_trip"): partial(_round_trip, runtime),
        say("forward.step_repeatable"): partial(
            _passes, partial(_compare, name, name, tolerance="exact")
        ),
        say("forward.step_right_model", host=host): partial(_passes, run),
        say("forward.step_device_as_baseline"): partial(_passes, partial(_compare, name, host)),
        say("forward.step_epsilon"): partial(_proves, partial(run, eps=1e-2), "argument"),
        say("forward.step_float16"): partial(_passes, partial(run, dtype=half)),
        say("forward.step_overflow"): partial(_overflows, runtime, partial(run, dtype=half)),
    }
    told: set[str] = set()
    for title, probe in probes.items():
        try:
            notes = [each for each in probe() if each not in told]
            told.update(notes)
            yield Probe(title, notes=notes)
        except _Failed as failure:
            yield Probe(title, str(failure))
        except Exception as error:  # Whatever it is, the other probes are still worth running.
            yield Probe(title, f"{type(error).__name__}: {error}")


def _round_trip(runtime: Runtime) -> list[str]:
    notes = []
    for dtype in DTYPES:
        if reason := devices.lacks(runtime.platform(), dtype):
            notes.append(reason)
            continue
        sent = (IMAGES * 9).astype(dtype_named(dtype))
        tensor = runtime.to_tensor(sent)
        runtime.synchronize()
        if runtime.device and (found := runtime.device_of(tensor)) != runtime.device:
            asked = runtime.device
            raise _Failed(say("forward.tensor_elsewhere", dtype=dtype, asked=asked, found=found))
        if runtime.to_array(tensor).tobytes() != sent.tobytes():
            raise _Failed(say("forward.tensor_changed", dtype=dtype))
    return notes


def _as_advised(run: Callable[..., Comparison]) -> tuple[Comparison, list[RootCause]]:
    """A card may drop digits, by a switch or by design. Its user accepts that as they are told."""
    result = run()
    faint = [
        cause
        for cause in result.root_causes
        if cause.accept and max(cause.accept.values()) <= LARGEST_TF32_GAP
    ]
    return (run(accept=largest_entries(each.accept for each in faint)) if faint else result), faint


def _passes(run: Callable[..., Comparison]) -> list[str]:
    result, accepted = _as_advised(run)
    if result.verdict != "pass":
        raise _Failed(describe(result))
    notes = [note for note in result.notes if getattr(note, "kind", "").startswith("devices.")]
    if accepted:
        entries = json.dumps(largest_entries(each.accept for each in accepted))
        reasons = sentences(*dict.fromkeys(each.summary for each in accepted))
        notes.append(say("devices.needs_accept", entries=entries, reasons=reasons))
    return notes


def _proves(run: Callable[..., Comparison], kind: str) -> list[str]:
    result, _ = _as_advised(run)
    found = [(each.kind, each.status) for each in result.root_causes if each.status != "refuted"]
    if found != [(kind, "validated")]:
        raise _Failed(f"{result.verdict}: {describe(result)}")
    return []


def _overflows(runtime: Runtime, run: Callable[..., Comparison]) -> list[str]:
    if runtime.switches().get("overflow") == "saturation":
        return [say("devices.step_left_out", reason=say("devices.no_inf"))]
    return _proves(partial(run, x=LOUD), "overflow")


def _compare(
    baseline: str, target: str, eps: float = 1e-5, x: Array = IMAGES, **keywords: Any
) -> Comparison:
    def factory(name: str, eps: float) -> Callable[[], Any]:
        runtime = registry.named(name)
        return partial(SAMPLES[runtime.framework], runtime.find("nn"), eps)

    settings = Settings(
        baseline=factory(baseline, 1e-5),
        target=factory(target, eps),
        baseline_runtime=baseline,
        target_runtime=target,
        weights="random",
        **keywords,
    )
    return compare(Context(settings), x)


def _torch_sample(nn: Any, eps: float) -> Any:
    layers = nn.Conv2d(3, 8, 3), nn.Flatten(), nn.Linear(288, 32), nn.LayerNorm(32, eps)
    return nn.Sequential(*layers).eval()


def _mindspore_sample(nn: Any, eps: float) -> Any:
    convolution = nn.Conv2d(3, 8, 3, pad_mode="valid", has_bias=True)
    norm = nn.LayerNorm([32], epsilon=eps)
    return nn.SequentialCell(convolution, nn.Flatten(), nn.Dense(288, 32), norm)


SAMPLES = {"torch": _torch_sample, "mindspore": _mindspore_sample}
