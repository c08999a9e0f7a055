"""Runs pytest on files that use the toy framework, with its adapter registered as pip would."""

import os
import shutil
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/extending"


def run_with_adapter(pytester, monkeypatch, adapter, *arguments):
    for file in EXAMPLE.glob("*.py"):
        shutil.copy(file, pytester.path)
    installed = pytester.mkdir("site") / "toy_runtime-0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: toy-runtime\nVersion: 0\n")
    (installed / "entry_points.txt").write_text(f"[pytest_accuracy.runtimes]\ntoy = {adapter}\n")
    monkeypatch.setenv("PYTHONPATH", str(installed.parent), prepend=os.pathsep)
    return pytester.runpytest_subprocess(*arguments, timeout=300)
