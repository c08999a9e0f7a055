"""How many floors right 16-bit models reach, and the verdicts that they get.

    python benchmarks/low_precision.py [pretrained model's name ...]

The baseline has fused attention and the target has it spelled out, so that they round differently.
The zoo's ports run in MindSpore, whose CPU kernels have float16 only.
"""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import mindspore
import numpy as np
import torch
import transformers

from pytest_accuracy import Pair
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.text import describe
from pytest_accuracy.settings import Settings

ZOO = Path(__file__).with_name("zoo")
SIZES = {
    "hidden_size": 64,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 128,
    "initializer_range": 0.1,
}
CONFIGS = {
    "llama": {"vocab_size": 1000},
    "bert": {"vocab_size": 1000},
    "vit": {"image_size": 32, "patch_size": 4},
}
RANDOM = np.random.default_rng(0)
TEXT = {"input_ids": RANDOM.integers(0, 1000, (1, 48))}
IMAGES = {"pixel_values": RANDOM.standard_normal((2, 3, 32, 32), np.float32)}


def build(name, attention):
    torch.manual_seed(0)
    if name not in CONFIGS:
        return transformers.AutoModel.from_pretrained(name, attn_implementation=attention).eval()
    config = transformers.AutoConfig.for_model(name, **SIZES, **CONFIGS[name])
    return transformers.AutoModel.from_config(config, attn_implementation=attention).eval()


def pairs(names):
    for name in names or CONFIGS:
        sides = partial(build, name, "sdpa"), partial(build, name, "eager")
        yield name, *sides, IMAGES if name == "vit" else TEXT, ("bfloat16", "float16")
    if names:
        return
    sys.path.insert(0, str(ZOO))
    from cases import read_cases

    with tempfile.TemporaryDirectory() as folder:
        for case in read_cases(ZOO)[:2]:  # The decoder's code cannot be cast as a whole.
            case.write(Path(folder))
            baseline, port = (case.load(Path(folder), side) for side in ("baseline", "port"))
            yield case.id, baseline.build, port.build, baseline.inputs(), ("float16",)


def floors(settings, inputs):
    """The most that a layer reaches on equal inputs, and that an output reaches in the free run."""
    with Context(settings).sides((), inputs) as sides:
        measurement = Measurement(sides)

        def reached(boundary, gap, fixed):
            # A gap beyond every limit makes it measure the floor.
            huge = replace(gap, difference=replace(gap.difference, error=np.inf))
            floor = measurement.limits.of(boundary.counterpart, huge, fixed).floor
            return gap.error / floor if floor else 0

        own = [reached(b, b.gap, measurement.fixed) for b in measurement.having("ok", "fault")]
        given = frozenset(s for s in measurement.fixed if s.call.parent is None)
        free = [
            reached(b, measurement.free.distances[b.slot.key], given) for b in measurement.finals
        ]
        return max(own), max(free)


def main(names):
    mindspore.runtime.launch_blocking()
    print("model, target, baseline, floors in a layer, floors at the output, verdict")
    for name, baseline, target, inputs, dtypes in pairs(names):
        for dtype in dtypes:
            for theirs in (dtype, "float32"):
                settings = Settings(baseline=baseline, target=target, dtype=Pair(theirs, dtype))
                try:
                    own, free = floors(settings, inputs)
                    result = compare(Context(settings), **inputs)
                except CannotCheck as error:
                    print(f"{name}, {dtype}, {theirs}: {error}", flush=True)
                    continue
                print(f"{name}, {dtype}, {theirs}, {own:.2f}, {free:.2f}, {result.verdict}")
                doubts = [note for note in result.notes if "not" in note]
                print(*doubts, describe(result) if result.root_causes else "", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
