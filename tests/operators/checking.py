"""Runs `accuracy.operator` and hands back its result, whatever the verdict."""

import numpy as np

from pytest_accuracy import Accuracy, AccuracyError, Pair


def check(baseline, target, *args, using=None, **kwargs):
    try:
        return Accuracy(**(using or {})).operator(Pair(baseline, target), *args, **kwargs)
    except AccuracyError as error:
        return error.result


def in_float32(baseline, target, *args, **kwargs):
    return check(baseline, target, *args, using={"dtype": "float32"}, **kwargs)


def labels(result):
    return {gap.label for cell in result.cells for gap in cell.gaps}


def normal(*shape, scale=1.0):
    return (scale * np.random.default_rng(0).standard_normal(shape)).astype("float32")


def run_repro(result, cause=0, edit=("", "")):
    """Whether the cause's script finds the two sides equal."""
    text = result.files[result.root_causes[cause].repro]
    assert "pytest_accuracy" not in text and edit[0] in text
    try:
        exec(compile(text.replace(*edit), "repro.py", "exec"), {"__name__": "__main__"})
    except AssertionError:
        return False
    return True
