"""Checkpoints: safetensors, MindSpore's .ckpt, torch's files and .npz, whole or in shards."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import read_json
from pytest_accuracy.files.names import natural_order
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.recordings.foreign.ckpt import read_ckpt, training_state
from pytest_accuracy.recordings.foreign.outline import Outline
from pytest_accuracy.recordings.manifest import TENSOR_FILE
from pytest_accuracy.recordings.tensor_files import read_tensors, reading
from pytest_accuracy.runtimes import registry
from pytest_accuracy.traces.structure import Structure

SUFFIXES = (".safetensors", ".ckpt", ".npz", ".pt", ".pth", ".bin")
"""In a folder with several, the first is read."""
INDEX = ".index.json"
SHARD = re.compile(r"(.*)-(\d+)-of-(\d+)\.\w+")
# What trainers save in a folder beside the weights, and in a file around them.
NOT_WEIGHTS = re.compile(rf"(optimizer|scheduler|training_args|rng_state|scaler).*|{TENSOR_FILE}")
CONTAINERS = ("state_dict", "model_state_dict", "model", "module", "net")
TRAINING_STATE = ("optim", "scheduler", "lr_sched", "scaler", "ema", "rng", "callbacks", "loops")
TORCH_STARTS = (b"PK", b"\x80")
MOST_EXPANSION, MEMORY_MB = 200, 512


def is_checkpoint(path: Path) -> bool:
    if path.is_dir():
        return bool(_candidates(path))
    return path.suffix.lower() in SUFFIXES or path.name.endswith(INDEX)


def read_checkpoint(path: Path, left_out: set[str] | None = None) -> Structure:
    """The model's weights. The names of the training state beside them are added to `left_out`."""
    values: dict[str, Value] = {}
    files, promised = _files(path)
    for file in files:
        found = read_file(file)
        if twice := found.keys() & values.keys():
            raise CannotCheck(say("recordings.in_two_shards", name=min(twice), path=path))
        values |= found
    if lacking := promised - values.keys():
        raise CannotCheck(say("recordings.listed_in_no_shard", path=path, name=min(lacking)))
    if not values:
        raise CannotCheck(say("recordings.no_tensor", path=path))
    state = training_state(values) if files[0].suffix.lower() == ".ckpt" else set()
    if left_out is not None:
        left_out |= state
    outline, weights = Outline(), _unwrapped({n: v for n, v in values.items() if n not in state})
    # safetensors sorts by name, so the order of definition is known in no format.
    for name in sorted(weights, key=natural_order):
        owner, _, own_name = name.rpartition(".")
        outline.add_weight(outline.module(owner), own_name, weights[name])
    return outline.structure("checkpoint")


def read_file(path: Path) -> dict[str, Value]:
    """A lone tensor is named ""."""
    with reading(path) as start:
        suffix = path.suffix.lower()
        if suffix == ".safetensors":
            return {name: Value.of(array) for name, array in read_tensors(path).arrays.items()}
        if suffix in (".npz", ".npy"):
            return _read_numpy(path)
        if suffix == ".ckpt" and not start.startswith(TORCH_STARTS):  # Lightning's are torch's.
            return read_ckpt(path)
    try:
        registry.adapter("torch")
    except CannotCheck as error:
        raise CannotCheck(say("recordings.needs_torch", path=path, error=error)) from None
    from pytest_accuracy.runtimes.torch.files import read_torch_file

    return read_torch_file(path)


def _read_numpy(path: Path) -> dict[str, Value]:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": Value.of(np.asarray(loaded))} if loaded.dtype.kind in "biufc" else {}
        with loaded:
            size = sum(member.file_size for member in loaded.zip.infolist())
            if size > max(MOST_EXPANSION * path.stat().st_size, MEMORY_MB * 2**20):
                raise CannotCheck(
                    say("recordings.archive_too_large", path=path, times=MOST_EXPANSION)
                )
            store = Store(MEMORY_MB)
            arrays = ((name, np.asarray(loaded[name])) for name in loaded.files)
            return {
                name: store.keep(_numbers(name, a))
                for name, a in arrays
                if a.dtype.kind not in "SU"
            }
    except (
        ValueError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise CannotCheck(say("recordings.bad_archive", path=path, error=error)) from None


def _numbers(name: str, array: Array) -> Array:
    if array.dtype.kind not in "biufc":
        raise ValueError(say("recordings.unsaved_type", name=name))
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _unwrapped(values: Mapping[str, Value]) -> Mapping[str, Value]:
    """The model's weights, out of a dictionary that holds the state of training too."""
    for container in CONTAINERS:
        prefix = f"{container}."
        inner = {n.removeprefix(prefix): v for n, v in values.items() if n.startswith(prefix)}
        rest = [name for name in values if not name.startswith(prefix)]
        is_whole = container != "model" or rest  # A lone "model." may be a real attribute.
        if inner and is_whole and all(_is_training_state(name, values[name]) for name in rest):
            return _unwrapped(inner)
    return values


def _is_training_state(name: str, value: Value) -> bool:
    head, dot, _ = name.partition(".")
    return head.startswith(TRAINING_STATE) or not (dot or value.shape)


def _candidates(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.glob("*") if not NOT_WEIGHTS.fullmatch(path.name))
    by_suffix = ([file for file in files if file.suffix.lower() == each] for each in SUFFIXES)
    return next(filter(None, by_suffix), [])


def _files(path: Path) -> tuple[list[Path], set[str]]:
    """The files of one checkpoint, and the tensors that its index promises."""
    if path.name.endswith(INDEX):
        return _indexed(path)
    if not path.is_dir():
        return [path], set()
    if not (files := _candidates(path)):
        raise CannotCheck(say("recordings.no_checkpoint", path=path, suffixes=", ".join(SUFFIXES)))
    for index in sorted(path.glob(f"*{files[0].suffix}{INDEX}"))[:1]:
        return _indexed(index)
    shards = [SHARD.fullmatch(file.name) for file in files]
    if len({shard[1] if shard else file for shard, file in zip(shards, files, strict=True)}) > 1:
        names = f"{files[0].name}, {files[1].name}"
        raise CannotCheck(say("recordings.several_checkpoints", path=path, files=names))
    if shards[0] and (total := int(shards[0][3])) != len(files):
        raise CannotCheck(
            say("recordings.shards_missing", path=path, found=len(files), total=total)
        )
    return files, set()


def _indexed(index: Path) -> tuple[list[Path], set[str]]:
    document = read_json(index)
    shards = document.get("weight_map", document) if isinstance(document, dict) else None
    if not isinstance(shards, dict) or not all(isinstance(each, str) for each in shards.values()):
        raise CannotCheck(say("recordings.no_weight_map", index=index))
    return [beside(index, name) for name in sorted(set(shards.values()))], set(shards)


def beside(file: Path, name: str) -> Path:
    """A plain name only. It may be a link, as every file in Hugging Face's cache is."""
    if re.search(r"[/\\:\0]", name) or not name.strip("."):
        raise CannotCheck(say("recordings.shard_outside", file=file, name=name))
    return file.with_name(name)
