import os
import sys

import pytest

# The models here are tiny, so more threads would only wait for each other.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ.setdefault("GLOG_v", "3")


@pytest.fixture(scope="session", autouse=True)
def mindspore_runs_each_operation_at_once():
    """Its queue's threads spin between tiny operations, which makes them many times slower."""
    if mindspore := sys.modules.get("mindspore"):
        mindspore.runtime.launch_blocking()
