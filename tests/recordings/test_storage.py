"""What is stored comes back as it was, and a write that is cut short loses nothing."""

import enum
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.recording import forward
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import dtype_named
from pytest_accuracy.numerics.summaries import estimated_difference, summarised
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.recordings import plain, storage
from pytest_accuracy.recordings.folder import RecordingFolder
from pytest_accuracy.recordings.forward import Forward, restore_trace
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.settings import Settings
from tests.ports.models import torch_classifier
from tests.recordings.projects import RECORD, RECORDED, ROOT

DTYPES = ["bool", "int32", "uint64", "float16", "bfloat16", "float64", "complex64", "float8_e5m2"]


def record(folder, arrays):
    entry, pool = RecordingFolder(folder, "test_a.py::test_a").take("compare"), Pool(0.001)
    numbers = [pool.add(Value.of(arrays[0]), is_weight=True)]
    numbers += [pool.add(pool.keep(array)) for array in arrays[1:]]
    manifest = entry.manifest(pool.references)
    return entry.record(manifest, list[int], lambda: (numbers, pool), lambda *_: [])[0]


def arrays_of(recording):
    return [recording.values[number].read() for number in recording.content]


def test_arrays_of_any_type_and_layout_come_back_bit_for_bit(tmp_path, monkeypatch):
    monkeypatch.setattr("pytest_accuracy.recordings.pool.SHARD_BYTES", 20_000)
    generator, arrays = np.random.default_rng(0), []
    for _ in range(200):
        shape = generator.choice([0, 1, 2, 7, 9, 16], generator.integers(4))
        array = np.asarray(generator.random(shape) * 4).astype(
            dtype_named(generator.choice(DTYPES))
        )
        arrays += [array, array.T]
    recording = record(tmp_path, arrays)
    assert len(recording.manifest.files) > 2
    for given, found in zip(arrays, arrays_of(recording), strict=True):
        assert (found.dtype, found.shape, found.tobytes()) == (
            given.dtype,
            given.shape,
            given.tobytes(),
        )


def test_a_tensor_is_stored_once_however_it_is_reshaped_or_transposed(tmp_path):
    matrix = np.random.default_rng(0).random((100, 60))
    recording = record(tmp_path, [matrix, matrix.copy(), matrix.T, matrix.reshape(2, -1)])
    assert sum(file.bytes for file in recording.manifest.files) < 1.05 * matrix.nbytes


def test_arguments_come_back_as_they_were():
    class Mode(str, enum.Enum):
        SAME = "same"

    values = [(1, [2.0, (None, True)]), [], -math.inf, 2**70, "文字"]
    assert repr(plain.decode(json.loads(json.dumps(plain.encode(values))))) == repr(values)
    assert plain.encode(Mode.SAME) == "same"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_the_old_recording_or_the_new(tmp_path):
    old, new, seen = [np.arange(4), np.arange(5)], [np.ones(4), np.ones(5)], []
    for steps in range(7):
        path = record(tmp_path, old).path
        if not (child := os.fork()):
            try:
                left = iter(range(steps))

                def dying(function, left=left):
                    return lambda *a: os._exit(9) if next(left, None) is None else function(*a)

                os.replace, os.unlink = dying(os.replace), dying(os.unlink)
                record(tmp_path, new)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        seen.append([each.tolist() for each in arrays_of(storage.load(path, list[int]))])
    versions = [[each.tolist() for each in arrays] for arrays in (old, new)]
    assert (seen[0], seen[-1]) == tuple(versions)
    assert all(each in versions for each in seen)
    assert len(list(record(tmp_path, old).path.parent.iterdir())) == 3


def test_workers_record_side_by_side(project):
    project.write(
        "test_it.py",
        "import pytest\n"
        "@pytest.mark.xdist_group('one')\n"
        "def test_grouped(accuracy): accuracy.metric('accuracy', 0.5)\n"
        "@pytest.mark.parametrize('n', range(12))\n"
        "def test_many(accuracy, n): accuracy.metric('accuracy', [1, 0, n % 3])\n",
    )
    command = [sys.executable, "-m", "pytest", "-n2", "--dist=loadgroup", RECORD]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "13 recorded" in done.stdout
    assert "unused recording" not in done.stdout
    assert len(list(project.path.glob("baselines/*/*.safetensors"))) == 3
    project.run(RECORDED)
    project.result.assert_outcomes(passed=13)


def test_a_call_comes_back_with_all_that_does_not_need_the_live_model(tmp_path):
    context = Context(
        Settings(target=torch_classifier), recordings=RecordingFolder(tmp_path, "a.py::a")
    )
    model, args = context.model("baseline"), (np.ones((1, 3, 4, 4), np.float32),)
    recording, _ = forward(context, context.recordings.take("compare"), model, args, {}, "full")
    live, stored = LiveRunner(model, args, {}, Store(9)).trace, restore_trace(recording, Path.cwd())
    only_live = {"arguments", "result", "passed", "sets_attributes", "built_at"}

    def described(part):
        fields = {name: value for name, value in vars(part).items() if name not in only_live}
        return re.sub(r"read=<.*?0x\w+>", "", repr(fields))

    for ours, theirs in zip(stored.calls, live.calls, strict=True):
        assert described(ours) == described(theirs)
        assert described(ours.module) == described(theirs.module)


def test_an_index_that_leads_nowhere_is_refused(tmp_path):
    path = next((ROOT / "baselines").rglob("test_tagger.compare.yaml"))
    recording, generator, refused = storage.load(path, dict), np.random.default_rng(0), 0
    for attempt in range(40):
        content, pool = json.loads(json.dumps(recording.content)), Pool(10)
        for value in recording.values:
            pool.add(value)
        part = generator.choice([*content["calls"], *content["structure"]["modules"]])
        part[generator.choice(list(part))] = [-1, 10**6, None, "x", {"a": {}}, 0][attempt % 6]
        storage.save(tmp_path / "a.yaml", recording.manifest, content, pool)
        try:
            assert restore_trace(storage.load(tmp_path / "a.yaml", Forward), tmp_path).calls
        except CannotCheck as error:
            refused += "is damaged" in str(error)
    assert refused > 25


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    path = record(tmp_path, [np.ones(3)]).path
    path.write_text(path.read_text().replace("name: values", "name: ../values"))
    with pytest.raises(CannotCheck, match="damaged"):
        storage.load(path, list[int])


def test_summaries_estimate_an_error_wherever_it_sits():
    generator = np.random.default_rng(0)
    for _ in range(60):
        right = generator.standard_normal((generator.integers(2, 300), 512))
        wrong = right.copy()
        place = [np.s_[:], np.s_[1], np.s_[:, 7], np.s_[1, 7]][generator.integers(4)]
        wrong[place] += 1e-5 * generator.standard_normal(wrong[place].shape)
        found = estimated_difference(*(summarised(Value.of(a)) for a in (right, wrong)), True)
        assert 0.5 < found.error / relative_error(right, wrong) < 2
