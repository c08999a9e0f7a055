"""Tries this package on a device: right models must pass there, and planted faults be found."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import describe
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.settings import Pair, Settings

IMAGES = np.random.default_rng(0).standard_normal((4, 3, 8, 8), np.float32)
LOUD = np.sign(IMAGES) * 6e4  # These fit float16, and their sums do not.
# Whether TF32 or HF32 is on is the user's choice, so a right model may show their error.
SWITCHES = {"hf32": 5e-3, "tf32": 5e-3, "bf32": 2e-2}


@dataclass(frozen=True)
class Probe:
    name: str
    failure: str | None


def qualify(name: str) -> Iterator[Probe]:
    """Raises CannotCheck if the device is absent."""
    runtime = registry.named(name)
    if runtime.framework not in SAMPLES:
        raise CannotCheck(say("forward.no_sample_model", framework=runtime.framework))
    try:
        host = registry.named("torch:cpu").name
    except CannotCheck:
        host = name
    run, reverse = partial(_compare, host, name), partial(_compare, name, host)
    half = Pair(None, "float16")
    probes: dict[str, Callable[[], str | None]] = {
        say("forward.step_round_trip"): partial(_round_trip, runtime),
        say("forward.step_repeatable"): lambda: _passes(_compare(name, name, tolerance="exact")),
        say("forward.step_right_model", host=host): lambda: _passes(run(accept=SWITCHES)),
        say("forward.step_device_as_baseline"): lambda: _passes(reverse(accept=SWITCHES)),
        say("forward.step_epsilon"): lambda: _proves(run(1e-2, accept=SWITCHES), "argument"),
        say("forward.step_float16"): lambda: _passes(run(dtype=half)),
        say("forward.step_overflow"): lambda: _proves(run(x=LOUD, dtype=half), "overflow"),
    }
    for title, probe in probes.items():
        try:
            yield Probe(title, probe())
        except Exception as error:  # Whatever it is, the other probes are still worth running.
            yield Probe(title, f"{type(error).__name__}: {error}")


def _round_trip(runtime: Runtime) -> str | None:
    for dtype in ("float32", "float16", "bfloat16", "int64", "int32", "bool"):
        sent = (IMAGES * 9).astype(dtype_named(dtype))
        tensor = runtime.to_tensor(sent)
        runtime.synchronize()
        if runtime.device and (found := runtime.device_of(tensor)) != runtime.device:
            return say("forward.tensor_elsewhere", dtype=dtype, asked=runtime.device, found=found)
        if runtime.to_array(tensor).tobytes() != sent.tobytes():
            return say("forward.tensor_changed", dtype=dtype)
    return None


def _passes(result: Comparison) -> str | None:
    return None if result.verdict == "pass" else describe(result)


def _proves(result: Comparison, kind: str) -> str | None:
    found = [(each.kind, each.status) for each in result.root_causes if each.status != "refuted"]
    return None if found == [(kind, "validated")] else f"{result.verdict}: {describe(result)}"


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
