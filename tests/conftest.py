import gc
import importlib
import os
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import count
from types import ModuleType

import pytest

# The models here are tiny, so more threads would only wait for each other.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ.setdefault("GLOG_v", "3")
# For users an exception of ours costs only the diagnosis. Here it must fail the test.
os.environ["PYTEST_ACCURACY_RAISE_BUGS"] = "1"


FRAMEWORKS = ["torch", "mindspore"]
# A whole run comes to import these anyway.
LARGE_LIBRARIES = [
    "torch._dynamo", "scipy.stats", "sklearn.metrics", "sklearn.linear_model", "onnxscript",
    "torchao.quantization", "onnxruntime.quantization",
]  # fmt: skip


def pytest_collectstart(collector):
    freeze_libraries(is_worker=hasattr(collector.config, "workerinput"))


@cache
def freeze_libraries(is_worker):
    """The plugin collects garbage and scans for functions, which would walk all of these."""
    gc.set_threshold(20_000)
    for name in FRAMEWORKS + LARGE_LIBRARIES * is_worker:
        with suppress(ImportError):  # One test runs the ports without torch.
            importlib.import_module(name)
    gc.freeze()


def pytest_collection_modifyitems(config, items):
    """CI has 15 minutes. `make test-all`, or naming a test, runs all the cases of a slow one."""
    if os.environ.get("ALL_CASES") or config.option.keyword or "::" in "".join(config.args):
        return
    turns = defaultdict(count)
    sampled = (item for item in items if item.get_closest_marker("sampled"))
    left_out = [item for item in sampled if next(turns[item.function]) % 4]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def pytest_unconfigure():
    gc.unfreeze()


@pytest.fixture(scope="session", autouse=True)
def mindspore_runs_each_operation_at_once():
    """Its queue's threads spin between tiny operations, which makes them many times slower."""
    if mindspore := sys.modules.get("mindspore"):
        mindspore.runtime.launch_blocking()


@pytest.fixture
def pytester(pytester, monkeypatch):
    """An in-process run would forget all that it imported, and a framework loads only once."""

    def forget_the_project(_snapshot):
        for name, module in list(sys.modules.items()):
            spec = module.__dict__.get("__spec__") if isinstance(module, ModuleType) else None
            places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
            if any(str(place).startswith(str(pytester.path)) for place in places):
                del sys.modules[name]

    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", forget_the_project)
    return pytester
