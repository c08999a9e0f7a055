"""msProbe's dumps of module calls (levels L0 and mix), with tensors or with statistics."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import read_json
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.summaries import Summarised, Summary
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings.foreign.checkpoints import beside, read_file
from pytest_accuracy.recordings.foreign.outline import Outline
from pytest_accuracy.recordings.structure import DEEPEST
from pytest_accuracy.results.check import Environment
from pytest_accuracy.settings import Side
from pytest_accuracy.source.frames import FOREIGN_PACKAGES
from pytest_accuracy.traces.calls import Call, Trace
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.stored import StoredRunner
from pytest_accuracy.traces.structure import Module, join

DUMP = "dump.json"
CALL = re.compile(r"(?:Module|Cell)\.(?:(?P<path>.+)\.)?(?P<type>[^.]+)\.forward\.\d+")
FRAME = re.compile(r"File (.+?), line (\d{1,9}),")
FOREIGN = re.compile(rf"[/\\]({'|'.join([*FOREIGN_PACKAGES, 'msprobe'])})[/\\]")
TENSORS = ("torch.Tensor", "mindspore.Tensor", "torch.nn.parameter.Parameter")


def find_dumps(path: Path) -> dict[str, Path]:
    """By step and rank. A process without a rank has a new number in every run, so it has none."""
    if not path.is_dir():
        return {"": path} if path.name == DUMP else {}
    found: dict[str, Path] = {}
    for depth in range(4):
        for dump in sorted(path.glob("*/" * depth + DUMP)):
            parts = dump.parent.relative_to(path).parts
            name = "/".join(part for part in parts if re.fullmatch(r"(step|rank)\d+", part))
            if found.setdefault(name, dump) != dump:
                raise CannotCheck(
                    say("recordings.dumps_of_one_step", first=found[name], second=dump)
                )
        if found:
            break
    return found


def read_dump(path: Path, side: Side = "baseline") -> StoredRunner:
    document = read_json(path)
    try:
        return _Dump(path, document).run(side)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise CannotCheck(say("recordings.bad_dump", path=path, error=error)) from None


class _Dump:
    def __init__(self, path: Path, document: Any) -> None:
        self._path, self._outline = path, Outline()
        self._framework = str(document.get("framework")).replace("pytorch", "torch")
        self._entries = {k: v for k, v in document["data"].items() if CALL.fullmatch(k)}
        self._counts: Counter[Module] = Counter()
        if not self._entries:
            raise CannotCheck(say("recordings.no_module_call", path=path))

    def run(self, side: Side) -> StoredRunner:
        # construct.json lists calls in the order they began, dump.json in the order they ended.
        parents = self._companion("construct.json")
        if missing := self._entries.keys() - parents.keys():
            raise CannotCheck(say("recordings.no_construct", path=self._path, missing=min(missing)))
        sites = dict(self._sites())
        calls: dict[str | None, Call] = {None: Call(self._outline.module(""), 0, 0, None)}
        for key in (each for each in parents if each in self._entries):
            # Under Megatron and MindSpeed the entry is [parent, micro step].
            parent = parents[key][0] if isinstance(parents[key], list) else parents[key]
            call = calls[key] = self._call(key, calls.get(parent, calls[None]), len(calls))
            call.site = sites.get(key)
        structure = self._outline.structure(self._framework)
        trace = Trace(structure, list(calls.values()))
        return StoredRunner(side, trace, Environment(runtime=self._framework))

    def _call(self, key: str, parent: Call, position: int) -> Call:
        named, entry = CALL.fullmatch(key), self._entries[key]
        assert named is not None
        module = self._outline.module(named["path"] or named["type"])
        module.type = named["type"]
        # Its only use here is to know that MindSpore's Dense is a Linear.
        module.builtin = "mindspore.nn" if self._framework == "mindspore" else None
        call = Call(module, self._counts[module], position, parent)
        if len(list(call.lineage())) > DEEPEST:
            raise ValueError(say("recordings.calls_too_deep"))
        self._counts[module] += 1
        parent.children.append(call)
        call.inputs = dict(self._values(entry.get("input_args"), "args"))
        call.inputs.update(self._values(entry.get("input_kwargs"), ""))
        outputs = entry.get("output") or []
        call.outputs = dict(self._values(outputs[0] if len(outputs) == 1 else outputs, ""))
        for name, value in self._values(entry.get("parameters"), ""):
            self._outline.add_weight(module, name, value)
        return call

    def _values(self, item: Any, name: str) -> Iterator[tuple[str, Value]]:
        if isinstance(item, dict) and item.get("type") in TENSORS:
            yield name, self._value(item)
        elif isinstance(item, dict | list):
            entries = item.items() if isinstance(item, dict) else enumerate(item)
            for key, inner in entries:
                yield from self._values(inner, join(name, str(key)))

    def _value(self, record: dict[str, Any]) -> Value:
        dtype = dtype_named(record["dtype"].removeprefix("torch.").lower())
        shape = tuple(int(size) for size in record["shape"])
        if dtype.kind in "OSUMm" or min(shape, default=0) < 0 or math.prod(shape) > 2**40:
            raise ValueError(say("recordings.no_such_tensor", dtype=dtype, shape=shape))
        if record.get("data_name") in (None, "-1"):
            return Summarised.standing_for(shape, dtype.name, _summary(record, dtype.kind, shape))
        file = beside(self._path.parent / "dump_tensor_data" / DUMP, record["data_name"])

        def read() -> Array:
            found = read_file(file).get("")
            if found is None or found.shape != shape:
                raise CannotCheck(say("recordings.other_tensor", file=file, dump=DUMP))
            return found.read().astype(dtype, copy=False)  # A .npy holds bfloat16 as float32.

        return Value(shape, dtype.name, read)

    def _companion(self, name: str) -> dict[str, Any]:
        path = self._path.with_name(name)
        return read_json(path) if path.exists() else {}

    def _sites(self) -> Iterator[tuple[str, Place]]:
        for name, entry in self._companion("stack.json").items():
            # Calls share a stack from version 8.1 on. Before, each had its own under its name.
            keys, frames = entry if name.isdecimal() else ([name], entry)
            places = (FRAME.match(frame) for frame in frames or ())
            if own := next((each for each in places if each and not FOREIGN.search(each[1])), None):
                yield from ((key, Place(own[1], int(own[2]))) for key in keys)


def _summary(record: dict[str, Any], kind: str, shape: tuple[int, ...]) -> Summary:
    """torch gives integers no mean and no norm, so of those only the extremes count."""
    names = ("Max", "Min") if kind in "biu" else ("Max", "Min", "Mean", "Norm")
    figures = [float(record[name]) if math.prod(shape) else 0.0 for name in names]
    if any(map(math.isnan, figures[:2])) or figures[0] == math.inf:
        return Summary(0.0, 0.0, 0.0, 0.0, not_finite=1)
    if len(figures) == 2 or not all(map(math.isfinite, figures)):
        # Under a mask of -inf, only the largest value says anything.
        largest, smallest = (each if math.isfinite(each) else 0.0 for each in figures[:2])
        return Summary(largest, smallest, 0.0, math.hypot(largest, smallest))
    return Summary(figures[0], figures[1], figures[2], figures[3])
