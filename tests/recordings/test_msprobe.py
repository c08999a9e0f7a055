"""`pytest-accuracy compare` on dumps laid out as mindstudio-probe 26.2 writes them."""

import json

import numpy as np
import pytest
import torch

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.recordings.foreign.msprobe import read_dump
from tests.recordings.projects import standing

WORDS = {
    "pytorch": ("Module", "Linear", "torch.Tensor", "torch.float32", "head"),
    "mindspore": ("Cell", "Dense", "mindspore.Tensor", "Float32", "classifier"),
}


def dump(folder, framework, task="tensor", slope=0.1, turn=False, shift=0.0):
    """A block of a dense layer and an activation, and then a head."""
    kind, dense, tensor, dtype, head = WORDS[framework]
    (folder / "dump_tensor_data").mkdir(parents=True)
    generator, files = np.random.default_rng(0), []
    x, first, second = (generator.standard_normal((8, 8), np.float32) for _ in range(3))
    first, x = first.T if turn else first, x + np.float32(shift)
    wide = (x.astype("f8" if framework == "mindspore" else "f4") @ first.T).astype("f4")
    active = np.where(wide > 0, wide, wide * np.float32(slope))

    def value(array):
        figures = array.max(), array.min(), array.mean(), np.linalg.norm(array)
        record = dict(zip(("Max", "Min", "Mean", "Norm"), map(float, figures), strict=True))
        if task == "tensor":
            files.append(f"{len(files)}.{'pt' if framework == 'pytorch' else 'npy'}")
            path, record["data_name"] = folder / "dump_tensor_data" / files[-1], files[-1]
            torch.save(torch.tensor(array), path) if ".pt" in path.name else np.save(path, array)
        return record | {"type": tensor, "dtype": dtype, "shape": list(array.shape)}

    def entry(given, result, **weights):
        return {
            "input_args": [value(given), {"type": "float", "value": 2.0}],
            "input_kwargs": {},
            "output": [value(result)],
            "parameters": {name: value(array) for name, array in weights.items()},
        }

    names = "block.Block", f"block.up.{dense}", "block.act.LeakyReLU", f"{head}.{dense}"
    block, up, act, last = (f"{kind}.{name}.forward.0" for name in names)
    data = {
        up: entry(x, wide, weight=first),
        act: entry(wide, active),
        block: entry(x, x + active),
        last: entry(x + active, (x + active) @ second.T, weight=second),
    }
    frames = ["File /lib/mindspore/nn/cell.py, line 5, in call, \n x", "File net.py, line 7, in f"]
    for name, content in {
        "dump": {"task": task, "level": "L0", "framework": framework, "data": data},
        "construct": {block: None, up: block, act: block, last: None},
        "stack": {"0": [[act], frames]},
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


@pytest.mark.parametrize("task", ["tensor", "statistics"])
@pytest.mark.parametrize(
    ("fault", "found"),
    [
        ({}, []),
        ({"slope": 0.2}, [("model", ["block.act"], "net.py:7")]),
        ({"turn": True}, [("checkpoint", ["block.up"], None)]),
        ({"shift": 0.5}, [("data", [""], None)]),
    ],
)
def test_dumps_of_two_frameworks_are_paired_and_the_first_fault_is_named(
    project, task, fault, found
):
    dump(project.path / "a/step0/proc11", "pytorch", task)
    dump(project.path / "b/step0/proc12", "mindspore", task, **fault)
    test = project.compare("a", "b")
    if task == "statistics" and "turn" in fault:  # A transposed weight has the same statistics.
        found = [("model", ["block.up"], None)]
    assert [(c["domain"], c["modules"], c["source"]) for c in standing(test)] == found
    assert (project.status, test["checks"][0]["compared"]) == (bool(found), 4)


def test_the_first_step_and_rank_that_differs_is_named(project):
    for step, rank in np.ndindex(2, 2):
        dump(project.path / f"a/step{step}/rank{rank}", "mindspore")
        dump(project.path / f"b/step{step}/rank{rank}", "mindspore", slope=0.1 + rank)
    headline = project.compare("a", "b")["checks"][0]["headline"]
    assert headline.startswith("2 of 4 dumps differ. step0/rank1: 1 cause")
    (project.path / "b/step1/rank1/dump.json").unlink()
    assert project.compare("a", "b") is None


def test_a_dump_that_was_cut_short_does_not_pass(project, capsys):
    for side in "ab":
        dump(project.path / side, "mindspore")
    path = project.path / "b/dump.json"
    document = json.loads(path.read_text())
    for kept, words in ((3, "ends before"), (0, "no forward call")):
        path.write_text(json.dumps(document | {"data": dict([*document["data"].items()][:kept])}))
        assert project.compare("a", "b") is None
        assert words in capsys.readouterr().err


def test_a_dump_with_any_value_spoilt_is_read_or_refused(tmp_path):
    dump(tmp_path, "mindspore")
    path, generator, refused = tmp_path / "dump.json", np.random.default_rng(0), 0
    whole = path.read_text()
    for attempt in range(300):
        part = document = json.loads(whole)
        while (
            part
            and isinstance(part, dict | list)
            and (part is document or generator.random() < 0.9)
        ):
            keys = list(part) if isinstance(part, dict) else range(len(part))
            parent, key = part, "data" if part is document else keys[generator.integers(len(keys))]
            part = parent[key]
        parent[key] = [None, -1, "../../x.npy", [[]], {"type": "torch.Tensor"}, 1e300][attempt % 6]
        path.write_text(json.dumps(document))
        try:
            values = (v for call in read_dump(path).calls for v in call.outputs.values())
            assert all(value.read().shape == value.shape for value in values)
        except CannotCheck:
            refused += 1
    assert refused > 50


def test_megatrons_micro_steps_and_the_stacks_of_older_versions_are_read(project):
    for side, slope in (("a", 0.1), ("b", 0.2)):
        dump(folder := project.path / side, "mindspore", slope=slope)
        parents = json.loads((folder / "construct.json").read_text())
        parents = {name: [parent, 0] for name, parent in parents.items()}
        (folder / "construct.json").write_text(
            json.dumps(parents | {"megatron_micro_step_number": 1})
        )
        (names, frames) = json.loads((folder / "stack.json").read_text())["0"]
        (folder / "stack.json").write_text(json.dumps(dict.fromkeys(parents) | {names[0]: frames}))
    found = [(cause["modules"], cause["source"]) for cause in standing(project.compare("a", "b"))]
    assert found == [(["block.act"], "net.py:7")]
