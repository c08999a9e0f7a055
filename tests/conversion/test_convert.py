"""Each file is loaded as the result tells the user to, into a new model, with no plugin at work."""

import mindspore
import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

from pytest_accuracy import Accuracy
from pytest_accuracy.checks.context import Context
from pytest_accuracy.settings import Settings
from tests.conversion.models import IDS, WIDTH, Fused, Original, Port, trained
from tests.metrics.outcomes import outcome, refusal

X = np.random.default_rng(0).normal(size=(4, WIDTH)).astype("float32")


def load(result, model):
    scope = {"torch": torch, "safetensors": safetensors, "mindspore": mindspore, "model": model}
    exec(result.loading, scope)
    return model


def output(model, inputs=IDS):
    if isinstance(model, nn.Module):
        return model(torch.tensor(inputs)).detach().float().numpy()
    return model(mindspore.Tensor(inputs)).asnumpy()


@pytest.mark.parametrize("suffix", [".safetensors", ".ckpt"])
@pytest.mark.parametrize("target", [Fused, lambda: Fused(is_tied=False), Port])
def test_fused_transposed_and_tied_weights_and_buffers(tmp_path, target, suffix):
    path = tmp_path / "new" / f"model{suffix}"
    result = Accuracy(baseline=trained, target=target).convert(path, IDS)
    assert list(path.parent.iterdir()) == [path]
    assert result.warnings == []
    np.testing.assert_allclose(output(load(result, target())), output(trained()), atol=1e-5)
    made = {each.name: (each.sources, each.steps) for each in result.weights}
    assert made["qkv.bias"] == (["query.bias", "key.bias", "value.bias"], ["fused"])
    assert made["up.weight"] == (["up.weight"], ["transposed"])
    assert ("a_name_of_its_own" in made) == (target is Port)


def test_split_weights_and_the_models_are_as_before(tmp_path):
    baseline, target = trained(Fused), Original()
    before = output(target)
    result = Accuracy(baseline=baseline, target=target).convert(tmp_path / "a.safetensors", IDS)
    assert np.array_equal(output(target), before)
    loaded = load(result, Original())
    np.testing.assert_allclose(output(loaded), output(baseline), atol=1e-5)
    assert loaded.norm.num_batches_tracked == 7
    assert {each.name: each.steps for each in result.weights}["key.weight"] == ["part 2 of 3"]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_the_file_has_the_targets_dtype(tmp_path, dtype):
    path, accuracy = tmp_path / "a.safetensors", Accuracy(baseline=trained, weights="random")
    accuracy.using(target=lambda: Fused().to(dtype)).convert(path, IDS)
    stored = safetensors.torch.load_file(path)
    assert torch.equal(stored["down.weight"], trained().down.weight.to(dtype))


def test_a_target_that_fails_gets_its_cause_and_no_file(tmp_path):
    convert = Accuracy(baseline=trained, target=lambda: Fused(eps=0.1)).convert
    result = outcome(convert, tmp_path / "a.ckpt", IDS)
    assert (result.verdict, result.path, list(tmp_path.iterdir())) == ("fail", None, [])
    assert "a.ckpt was not written" in result.headline
    assert (result.root_causes[0].status, result.root_causes[0].modules) == ("validated", ["norm"])


def test_another_order_of_fused_parts_takes_the_mapping_that_is_advised(tmp_path):
    def target():
        return Fused(order=(2, 0, 1))

    accuracy, path = Accuracy(baseline=trained, target=target), tmp_path / "a.safetensors"
    hint = outcome(accuracy.convert, path, IDS).root_causes[0].fix.hint
    result = accuracy.using(mapping=eval(hint.partition("mapping=")[2])).convert(path, IDS)
    np.testing.assert_allclose(output(load(result, target())), output(trained()), atol=1e-5)


def test_no_file_is_written_over(tmp_path):
    path, link, late = (tmp_path / f"{name}.ckpt" for name in ("file", "link", "late"))
    path.write_text("mine")
    link.symlink_to(tmp_path / "nowhere")

    def writes_meanwhile():
        late.write_text("mine")
        return Fused()

    for taken, target in ((path, Fused), (link, Fused), (late, writes_meanwhile)):
        convert = Accuracy(baseline=trained, target=target).convert
        assert "exists already" in refusal(convert, taken, IDS)
    assert (path.read_text(), late.read_text()) == ("mine", "mine")
    assert set(tmp_path.iterdir()) == {path, link, late}


def test_bad_paths(tmp_path):
    convert = Accuracy(baseline=trained, target=Fused).convert
    assert ".safetensors or .ckpt" in refusal(convert, tmp_path / "a.bin", IDS)
    assert ".safetensors or .ckpt" in refusal(convert, IDS)
    (tmp_path / "file").touch()
    assert "cannot be written" in refusal(convert, tmp_path / "file/a.ckpt", IDS)


class Heads(nn.Module):
    def __init__(self, spare=None, in_a_list=False):
        super().__init__()
        self.used = [nn.Linear(WIDTH, 3)] if in_a_list else nn.ModuleList([nn.Linear(WIDTH, 3)])
        self.spare = spare and nn.Linear(WIDTH, spare)

    def forward(self, x):
        return self.used[0](x)


def test_a_weight_without_a_source_is_not_saved_unasked(tmp_path):
    accuracy, path = Accuracy(baseline=Heads, target=lambda: Heads(5)), tmp_path / "a.ckpt"
    assert 'ignore=["spare.weight"]' in refusal(accuracy.convert, path, X)
    load(accuracy.using(ignore=["spare"]).convert(path, X), Heads(5))


def test_what_is_left_out_or_unproven_is_a_warning(tmp_path):
    accuracy = Accuracy(baseline=lambda: Heads(5), target=Heads)
    (warning,) = accuracy.convert(tmp_path / "a.ckpt", X).warnings
    assert "no place for the baseline's spare.weight" in warning
    (warning,) = accuracy.using(target=lambda: Heads(5)).convert(tmp_path / "b.ckpt", X).warnings
    assert "spare.weight, spare.bias, but these inputs did not run" in warning


def test_a_weight_that_the_loader_does_not_reach_is_an_error(tmp_path):
    convert = Accuracy(baseline=Heads, target=lambda: Heads(in_a_list=True)).convert
    assert "does not restore the target's used.0.weight" in refusal(convert, tmp_path / "a.ckpt", X)
    assert list(tmp_path.iterdir()) == []


class Scaled(nn.Linear):
    def __init__(self, is_saved):
        super().__init__(WIDTH, 3)
        self.scale = nn.Parameter(torch.rand(3)) if is_saved else torch.ones(3)

    def forward(self, x):
        return super().forward(x) * self.scale


def test_a_pass_that_needs_more_than_the_file_holds_writes_nothing(tmp_path):
    accuracy = Accuracy(baseline=lambda: Scaled(True), target=lambda: Scaled(False))
    accuracy.using(weights="copy").compare(X)
    assert outcome(accuracy.convert, tmp_path / "a.ckpt", X).verdict == "fail"
    assert list(tmp_path.iterdir()) == []


class WithBuffer(mindspore.nn.Cell):
    def __init__(self):
        super().__init__()
        self.dense = mindspore.nn.Dense(WIDTH, 3)
        self.register_buffer("scale", mindspore.ops.ones(3))

    def construct(self, x):
        return self.dense(x) * self.scale


def test_a_buffer_of_mindspore(tmp_path):
    baseline = Scaled(True)
    result = Accuracy(baseline=baseline, target=WithBuffer).convert(tmp_path / "a.ckpt", X)
    np.testing.assert_allclose(output(load(result, WithBuffer()), X), output(baseline, X), 1e-5)


def test_the_corrected_copy_of_a_16_bit_model_has_16_bits(tmp_path):
    def wrong():
        model = trained().bfloat16()
        model.key.weight.data = model.key.weight.data.T.clone()
        return model

    right = trained().bfloat16()
    settings = Settings(baseline=right, target=wrong, corrected_checkpoints=tmp_path)
    result = outcome(Accuracy._within(Context(settings)).compare, IDS)
    assert result.root_causes[0].fix.checkpoint.weights == ["key.weight"]
    assert result.root_causes[0].fix.checkpoint.replaces == result.target.weights_hash
    (draft,) = tmp_path.iterdir()
    torch.testing.assert_close(
        safetensors.torch.load_file(draft), right.state_dict(), rtol=0, atol=0
    )
