"""The zoo's encoder at any size, right or with a fault."""

import statistics
import sys
import time
from pathlib import Path

import numpy as np

from pytest_accuracy import Accuracy, AccuracyError
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.construction import watching

ZOO = Path(__file__).parents[1] / "zoo"
sys.path.insert(0, str(ZOO))

from cases import Case  # noqa: E402

FAULTS = {
    "right": {},
    "eps": {", epsilon=1e-5)": ")"},
    "argument": {"nn.GELU(approximate=False)": "nn.GELU()"},
    "line": {"axis=-1": "axis=-2"},
    "formula": {"ops.softmax(scores, axis=-1)": "ops.sigmoid(scores - 2) / length"},
}


def encoder(fault="right", width=768, heads=12, layers=12, length=128):
    sizes = {"64, 4, 3, 200, 16, 5": f"{width}, {heads}, {layers}, 200, {length}, 5"}
    package = f"{fault}_{width}_{layers}"
    return Case(package, ZOO / "encoder", package, edits=FAULTS[fault], both=sizes)


def built(case, folder):
    """Both models and their inputs."""
    case.write(folder)
    baseline, port = (case.load(folder, side) for side in ("baseline", "port"))
    with watching():
        return baseline.build(), port.build(), baseline.inputs()


def plain_passes(baseline, target, inputs):
    import mindspore
    import torch

    with torch.no_grad():
        baseline(**{name: torch.from_numpy(value) for name, value in inputs.items()})
    with registry.adapter("mindspore").unqueued():  # As in a check, where it is the faster way.
        outputs = target(**{name: mindspore.Tensor(value) for name, value in inputs.items()})
        return [np.asarray(each.asnumpy()) for each in outputs.values()]


def plain_steps(baseline, port, batches):
    """`baseline` and `port` are the two source files of a case."""
    import mindspore
    import torch

    with registry.adapter("mindspore").unqueued():
        for side, tensor in ((baseline, torch.from_numpy), (port, mindspore.Tensor)):
            model = side.build()
            optimizer = side.optimizer(model)
            for batch in batches:
                side.step(model, optimizer, {name: tensor(each) for name, each in batch.items()})


def check(baseline, target, inputs, **keywords):
    try:
        return Accuracy(baseline=baseline, target=target, **keywords).compare(**inputs)
    except AccuracyError as error:
        return error.result


def timed(action, repeats=3):
    """The median CPU time, which other work on the machine hardly changes, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = action()
        seconds.append(time.process_time() - start)
    return statistics.median(seconds), result


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
