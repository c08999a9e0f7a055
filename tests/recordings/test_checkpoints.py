"""`pytest-accuracy compare` on checkpoints that the frameworks themselves wrote."""

import json
import os

import mindspore as ms
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.recordings.foreign.checkpoints import read_checkpoint
from tests.recordings.projects import standing

MINDSPORE_NAMES = {
    "embed.weight": "words.embedding_table",
    "norm.weight": "ln.gamma",
    "norm.bias": "ln.beta",
}


def state():
    generator = torch.Generator().manual_seed(0)
    shapes = {"embed.weight": (10, 8), "norm.weight": (8,), "norm.bias": (8,)}
    shapes |= {f"{name}.weight": (8, 8) for name in ("query", "key")} | {"up.weight": (12, 8)}
    return {name: torch.randn(shape, generator=generator) for name, shape in shapes.items()}


def save_ckpt(weights, path, **options):
    listed = [
        {"name": MINDSPORE_NAMES.get(name, name), "data": ms.Tensor(tensor.numpy())}
        for name, tensor in weights.items()
    ]
    ms.save_checkpoint(listed, str(path), **options)


def save_shards(weights, folder):
    folder.mkdir()
    files = {name: f"model-0000{n % 2 + 1}-of-00002.safetensors" for n, name in enumerate(weights)}
    for file in set(files.values()):
        save_file({name: weights[name] for name in weights if files[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    (folder / "optimizer.pt").write_bytes(b"not read")


SAVERS = {
    "b.safetensors": save_file,
    "b.ckpt": save_ckpt,
    "crc.ckpt": lambda weights, path: save_ckpt(weights, path, crc_check=True),
    "b.pt": torch.save,
    "trainer.ckpt": lambda weights, path: torch.save(
        {"state_dict": weights, "optimizer_states": [{"step": torch.ones(3)}], "epoch": 3}, path
    ),
    "b.npz": lambda weights, path: np.savez(path, **{n: t.numpy() for n, t in weights.items()}),
    "shards": save_shards,
}


@pytest.fixture
def baseline(project):
    save_file(state(), project.path / "a.safetensors")
    return "a.safetensors"


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_reads_as_the_same_weights(project, baseline, name):
    SAVERS[name](state(), project.path / name)
    check = project.compare(baseline, name, "--tolerance=exact")["checks"][0]
    assert (check["verdict"], check["headline"]) == ("pass", "6 of 6 tensors compared")


@pytest.mark.parametrize(
    ("change", "kind", "modules"),
    [
        (lambda w: {"key.weight": w["key.weight"].T}, "weight_transposed", ["key"]),
        (
            lambda w: {"key.weight": w["query.weight"], "query.weight": w["key.weight"]},
            "weight_swapped",
            ["key", "query"],
        ),
        (lambda w: {"norm.bias": torch.zeros(8)}, "weight_not_loaded", ["norm"]),
        (lambda w: {"up.weight": None}, "weight_missing", ["up"]),
        (lambda w: {"up.weight": w["up.weight"][:9]}, "weight_shape", ["up"]),
        (lambda w: {"up.bias": torch.ones(12)}, "weight_extra", ["up"]),
    ],
)
def test_a_converters_mistake_is_named(project, baseline, change, kind, modules):
    weights = {n: t.contiguous() for n, t in (state() | change(state())).items() if t is not None}
    save_ckpt(weights, project.path / "b.ckpt")
    test = project.compare(baseline, "b.ckpt")
    assert project.status == 1
    assert [(cause["kind"], cause["modules"]) for cause in standing(test)] == [(kind, modules)]
    project.compare(baseline, "b.ckpt", *(f"--ignore={module}" for module in modules))
    assert project.status == 0


def test_another_type_a_counter_and_a_tied_copy_are_notes(project, baseline):
    weights = {name: tensor.bfloat16() for name, tensor in state().items()}
    extras = {"head.weight": weights["embed.weight"], "norm.batches": torch.tensor(7)}
    extras["embed.position_ids"] = torch.arange(10)[None]
    torch.save(weights | extras, project.path / "b.pt")
    check = project.compare(baseline, "b.pt")["checks"][0]
    assert (check["verdict"], len(check["notes"])) == ("pass", 2)
    assert project.compare(baseline, "b.pt", "--tolerance=exact")["verdict"] == "fail"


def test_a_ckpt_in_slices_is_joined(tmp_path, monkeypatch):
    monkeypatch.setattr("mindspore.train.serialization.SLICE_SIZE", 1)
    large = torch.arange(1000.0).reshape(10, 100)
    save_ckpt({"large": large}, tmp_path / "a.ckpt", append_dict={"note": "text", "step": 3})
    weights = {w.path: w.value.read() for w in read_checkpoint(tmp_path / "a.ckpt").weights}
    assert (tmp_path / "a.ckpt").read_bytes().count(b"large") == 4
    assert np.array_equal(weights["large"], large.numpy())


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def test_nothing_is_unpickled(project, baseline, capsys):
    torch.save({"weight": MakesFolder()}, "b.pt")
    np.savez("b.npz", weight=np.array([MakesFolder()]))
    for name in ("b.pt", "b.npz"):
        assert project.compare(baseline, name) is None
        assert "holds more than" in capsys.readouterr().err
    assert not os.path.exists("unpickled")


def test_shards_must_be_whole_and_inside_their_folder(tmp_path):
    save_shards(state(), folder := tmp_path / "shards")
    index = folder / "model.safetensors.index.json"
    index.write_text(index.read_text().replace("model-00001", "../model-00001"))
    with pytest.raises(CannotCheck, match="leads out of its folder"):
        read_checkpoint(folder)
    index.unlink()
    assert len(read_checkpoint(folder).weights) == 6
    next(folder.glob("model-00001*")).unlink()
    with pytest.raises(CannotCheck, match="1 of 2 shards"):
        read_checkpoint(folder)


@pytest.mark.parametrize("name", ["b.safetensors", "b.ckpt", "b.pt", "b.npz"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, name):
    SAVERS[name](state(), tmp_path / name)
    whole, generator, refused = (tmp_path / name).read_bytes(), np.random.default_rng(0), 0
    for attempt in range(150):
        content = np.frombuffer(whole, np.uint8).copy()
        content[generator.integers(0, len(whole), 6)] = generator.integers(0, 256, 6)
        path = tmp_path / f"{attempt}{name}"
        path.write_bytes(content[: None if attempt % 3 else generator.integers(len(whole))])
        try:
            assert all(w.value.read().shape == w.value.shape for w in read_checkpoint(path).weights)
        except CannotCheck:
            refused += 1
    assert refused >= 50


@pytest.mark.parametrize("optimizer", ["Adam", "AdamWeightDecay", "Momentum", "SGD", "RMSProp"])
def test_the_optimizers_state_in_a_ckpt_is_left_out_and_named(project, optimizer):
    net = ms.nn.SequentialCell(ms.nn.Dense(3, 4), ms.nn.Dense(4, 2))
    options = {"momentum": 0.9} if optimizer == "Momentum" else {}
    rule = getattr(ms.nn, optimizer)(net.trainable_params(), learning_rate=0.1, **options)
    ms.save_checkpoint(net, "a.ckpt")
    ms.save_checkpoint(ms.nn.TrainOneStepCell(net, rule), "b.ckpt", append_dict={"epoch_num": 2})
    check = project.compare("a.ckpt", "b.ckpt")["checks"][0]
    assert (check["verdict"], check["headline"]) == ("pass", "4 of 4 tensors compared")
    assert "global_step" in check["notes"][0]
