"""Saves a live model's weights, and runs it on those of a file."""

from __future__ import annotations

import hashlib
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import dtype_named, is_16_bit, rounding
from pytest_accuracy.numerics.values import Store, Value, digest
from pytest_accuracy.results.causes import CorrectedCheckpoint
from pytest_accuracy.runtimes.checkpoints import Checkpoints
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces.changes import LoadWeights
from pytest_accuracy.traces.structure import Weight


def saved_weights(model: Model) -> list[Weight]:
    return [each for each in model.structure.weights if each.kind != "constant"]


def checkpoints_of(model: Model) -> Checkpoints:
    by_path = {each.path: model.tensors[each] for each in saved_weights(model)}
    return model.runtime.checkpoints_class(model.runtime, model.native, by_path)


@contextmanager
def drafted(model: Model, path: Path) -> Iterator[Path]:
    """Saves the weights as they are now, under a hidden name beside `path`, for the block."""
    draft = path.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()
            mode = draft.stat().st_mode  # The writers make files that only their owner can read.
            checkpoints_of(model).save(draft)
            os.chmod(draft, mode)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def save_corrected(
    model: Model, changes: Sequence[LoadWeights], folder: Path, root: Path, memory_mb: float
) -> CorrectedCheckpoint | None:
    """None where no file can be loaded, or where a check has rounded the model's weights."""
    if not model.structure.takes_checkpoints or _is_rounded(model):
        return None
    values = {weight: value for change in changes for weight, value in change.values.items()}
    own = {weight: _in_own_dtype(model, weight, weight.value) for weight in saved_weights(model)}
    files, replaces = checkpoints_of(model), digest(own[w] for w in own if w.kind == "parameter")
    # A 16-bit model is diagnosed in float32, and its checkpoint must have 16 bits again.
    is_cast = bool(model.earlier_dtypes)
    new = {w: own[w] for w in own if is_cast and not w.tied_to}
    new |= {weight: _in_own_dtype(model, weight, value) for weight, value in values.items()}
    with model.with_weights(LoadWeights(new, with_dtype=is_cast), Store(memory_mb)):
        contents = [(each.path, digest([each.value])) for each in saved_weights(model)]
        mark = hashlib.sha256(repr(contents).encode()).hexdigest()[:12]
        path = folder / f"{model.structure.root.type}-{mark}{files.suffixes[0]}"
        with drafted(model, path) as draft, writing(path):
            draft.replace(CorrectedCheckpoint.draft_of(path))
    name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    mended = [weight.path for weight in values]
    return CorrectedCheckpoint(
        path=name, weights=mended, replaces=replaces, loading=files.loading(name)
    )


def _is_rounded(model: Model) -> bool:
    def keeps(own: str, later: str) -> bool:
        return later == own or (not is_16_bit(later) and rounding(later) < rounding(own))

    stages = (*model.earlier_dtypes, {w.path: w.value.dtype for w in model.structure.weights})
    paths = [each.path for each in saved_weights(model)]
    return not all(keeps(stages[0][path], later[path]) for later in stages for path in paths)


def _in_own_dtype(model: Model, weight: Weight, value: Value) -> Value:
    name = model.earlier_dtypes[0][weight.path] if model.earlier_dtypes else weight.value.dtype
    return Value(value.shape, name, lambda: value.read().astype(dtype_named(name), copy=False))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError) as error:
        reason = getattr(error, "strerror", None) or error
        raise CannotCheck(say("conversion.cannot_write", path=path, reason=reason)) from error


@contextmanager
def loaded(model: Model, path: Path, memory_mb: float, from_zero: bool = False) -> Iterator[None]:
    """By the framework's own loader. With `from_zero`, no weight that it misses stays right."""

    def zeros(value: Value) -> Value:
        return Value(value.shape, "float32", partial(np.zeros, value.shape, np.float32))

    weights = (each for each in saved_weights(model) if not each.tied_to)
    start = {each: zeros(each.value) if from_zero else each.value for each in weights}
    with model.with_weights(LoadWeights(start), Store(memory_mb)):
        with crashes_reported(model.side, say("conversion.while_loading"), model.runtime):
            checkpoints_of(model).load(path)
        yield
