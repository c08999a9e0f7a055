"""Reads and writes one recording.

Tensor files are named after their content and never change, and the manifest is replaced last.
So whatever stops a write, the folder holds the old recording or the new one.
"""

from __future__ import annotations

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from filelock import FileLock

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.atomic import write_atomically
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings.manifest import (
    RESTORE,
    TENSOR_FILE,
    File,
    Manifest,
    manifest_text,
    read_manifest,
)
from pytest_accuracy.recordings.pool import Pool, Reference, restore
from pytest_accuracy.recordings.tensor_files import encode_tensors, read_tensors, reading

T = TypeVar("T")
INDEX = "index"
LARGEST_INDEX = 64 * 2**20  # With its quotes escaped, it stays under safetensors' limit.
IGNORED_BY_GIT = "# What a recording run uses while it writes.\n.lock\n.*.tmp\n"


class _Index(msgspec.Struct, Generic[T]):
    values: list[Reference]
    content: T


@dataclass(frozen=True)
class Recording(Generic[T]):
    path: Path
    manifest: Manifest
    content: T
    """What the kind of check stores. It refers to `values` by number."""
    values: list[Value]


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Around code that follows the numbers in an index, which may lead nowhere."""
    try:
        yield
    except (msgspec.DecodeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise CannotCheck(
            say("recordings.index_damaged", path=path, error=error, advice=RESTORE)
        ) from None


def load(path: Path, kind: type[T]) -> Recording[T]:
    manifest = read_manifest(path)
    arrays: dict[str, Array] = {}
    index = '{"values": [], "content": {}}'
    for file in manifest.files:
        _verify(path, file)
        found = read_tensors(path.with_name(file.name))
        arrays |= found.arrays
        index = found.metadata.get(INDEX, index)
    with decoding(path):
        decoded = msgspec.json.decode(index, type=_Index[kind])  # type: ignore[valid-type]
        values = [restore(reference, arrays) for reference in decoded.values]
    return Recording(path, manifest, decoded.content, values)


def _verify(manifest: Path, file: File) -> None:
    path = manifest.with_name(file.name)
    if not path.exists():
        raise CannotCheck(
            say("recordings.file_missing", path=path, name=manifest.name, advice=RESTORE)
        )
    with reading(path):
        if (size := path.stat().st_size) < file.bytes:
            raise CannotCheck(
                say("recordings.truncated", path=path, size=size, total=file.bytes, advice=RESTORE)
            )
        if not _is_intact(path, file):
            raise CannotCheck(say("recordings.wrong_hash", path=path, advice=RESTORE))


def _is_intact(path: Path, file: File) -> bool:
    if not path.is_file() or (status := path.stat()).st_size != file.bytes:
        return False
    return _sha256(path, status.st_ino, status.st_ctime_ns, status.st_mtime_ns) == file.sha256


@lru_cache(1024)
def _sha256(path: Path, *_version: int) -> str:
    """Cached, since the tests of one model share its weights."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def fingerprint(results: Any) -> str:
    return f"sha256:{hashlib.sha256(msgspec.json.encode(results)).hexdigest()[:16]}"


@contextmanager
def writing(root: Path) -> Iterator[None]:
    """Keeps other processes from sweeping away files whose manifest is yet to be written."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / ".lock"):
            if not (root / ".gitignore").exists():
                write_atomically(root / ".gitignore", IGNORED_BY_GIT)
            yield
    except OSError as error:
        raise CannotCheck(
            say("recordings.cannot_write", root=root, reason=error.strerror or error)
        ) from error


def save(path: Path, manifest: Manifest, content: Any, pool: Pool) -> None:
    """Call it inside `writing`."""
    index = msgspec.json.encode(_Index(pool.references, content)).decode()
    if len(index) > LARGEST_INDEX:
        raise CannotCheck(say("recordings.too_many_calls"))
    pending = {INDEX: index} if pool.references or msgspec.to_builtins(content) else None
    files = []
    try:
        for kind, arrays in pool.shards():
            metadata, pending = (pending, None) if kind == "values" else (None, pending)
            files.append(_write(path, kind, encode_tensors(arrays, metadata)))
        if pending:
            files.append(_write(path, "values", encode_tensors({}, pending)))
        write_atomically(path, manifest_text(msgspec.structs.replace(manifest, files=files)))
    finally:
        _sweep(path.parent)


def _write(manifest: Path, kind: str, content: bytes) -> File:
    digest = hashlib.sha256(content).hexdigest()
    file = File(f"{kind}-{digest[:16]}.safetensors", len(content), digest)
    if not _is_intact(manifest.with_name(file.name), file):
        write_atomically(manifest.with_name(file.name), content)
    return file


def tidy(root: Path) -> None:
    """Deletes the tensor files of recordings whose manifests were deleted."""
    with writing(root):
        for folder in {path.parent for path in root.rglob("values-*.safetensors")}:
            _sweep(folder)


def _sweep(folder: Path) -> None:
    """Deletes the tensor files that no manifest names, and what a killed run left."""
    with suppress(OSError):
        named: set[str] = set()
        for manifest in folder.glob("*.yaml"):
            text = manifest.read_text("utf-8", "replace")
            # There is no telling what a damaged manifest or an LFS pointer needs.
            if "\nfingerprint:" not in text:
                return
            named.update(found[0] for found in re.finditer(TENSOR_FILE, text))
        for path in folder.iterdir():
            is_ours = re.fullmatch(rf"{TENSOR_FILE}|\.[0-9a-f]{{16}}\.tmp", path.name)
            if is_ours and path.name not in named:
                path.unlink()


def copy(recording: Recording[Any], to: Path) -> None:
    """Call it inside `writing`."""
    to.parent.mkdir(parents=True, exist_ok=True)
    for file in recording.manifest.files:
        if not _is_intact(to.with_name(file.name), file):
            shutil.copyfile(recording.path.with_name(file.name), to.with_name(file.name))
    shutil.copyfile(recording.path, to)
    _sweep(to.parent)
