from functools import partial

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Pair, Tolerance
from pytest_accuracy.numerics.dtypes import dtype_named
from pytest_accuracy.runtimes.live.rounding import rounded
from tests.devices import models
from tests.devices.models import IDS, decoder
from tests.devices.outcomes import compare, line_of, only_cause

SAME_AND_WIDER = pytest.mark.parametrize(
    "dtype", ["bfloat16", Pair(None, "bfloat16")], ids=["same", "wider"]
)
LONG = np.random.default_rng(0).integers(0, models.VOCAB, (1, 300))


def against(dtype, ids=IDS, **parts):
    return compare(ids, baseline=decoder, target=partial(decoder, **parts), dtype=dtype)


class SpelledOutAttention(models.Attention):
    def attend(self, q, k, v):
        return torch.softmax(q @ k.transpose(-1, -2) / 4, -1) @ v


class WiderNorm(models.Norm):
    def forward(self, x):
        wide = x.float()
        wide = wide / torch.sqrt((wide * wide).mean(-1, keepdim=True) + self.eps)
        return (self.weight * wide).to(x.dtype)


class NormWithoutUpcast(models.Norm):
    def forward(self, x):
        variance = x.pow(2).mean(-1, keepdim=True)
        return self.weight * (x * torch.rsqrt(variance + self.eps))


class NormThatCastsItsScale(models.Norm):
    def forward(self, x):
        scale = torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + self.eps)
        scale = scale.to(x.dtype)
        return self.weight * (x * scale)


class NarrowRotary(models.Rotary):
    def forward(self, positions, dtype):
        angles = positions[:, None].to(dtype) * self.inv_freq.to(dtype)
        angles = torch.cat((angles, angles), -1)
        return angles.cos(), angles.sin()


class RotaryWithBuffer(models.Rotary):
    def __init__(self):
        super().__init__()
        self.register_buffer("inv_freq", vars(self).pop("inv_freq"), persistent=False)


class Autocast(models.Decoder):
    def forward(self, ids):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(ids)


@pytest.mark.parametrize(
    "dtype", ["bfloat16", "float16", Pair(None, "bfloat16"), Pair("bfloat16", None)], ids=str
)
def test_a_right_model_with_other_arithmetic_passes(dtype):
    result = against(dtype, attention=SpelledOutAttention, norm=WiderNorm)
    assert result.verdict == "pass", result.root_causes
    assert "the logic is right" in result.notes[0]
    assert not any("not compared" in note for note in result.notes)


@SAME_AND_WIDER
@pytest.mark.parametrize(
    ("norm", "code"), [(NormWithoutUpcast, "x.pow(2)"), (NormThatCastsItsScale, "scale.to(")]
)
def test_an_early_downcast_in_a_norm_is_located(dtype, norm, code):
    cause = only_cause(against(dtype, norm=norm))
    assert (cause.status, cause.domain, len(cause.modules)) == ("validated", "dtype", 4)
    assert code in line_of(cause)


def test_a_limit_of_the_users_own_allows_a_downcast():
    target = partial(decoder, norm=NormWithoutUpcast)
    result = compare(
        IDS, baseline=decoder, target=target, dtype="bfloat16", tolerance=Tolerance(floors=8)
    )
    assert result.verdict == "pass"


@SAME_AND_WIDER
@pytest.mark.parametrize("ids", [IDS, LONG], ids=["short", "long"])
def test_rotary_angles_in_bfloat16_are_located(dtype, ids):
    cause = only_cause(against(dtype, ids, rotary=NarrowRotary))
    assert (cause.status, cause.kind, cause.modules) == ("validated", "narrow_angles", ["rotary"])
    assert "inv_freq.to(dtype)" in line_of(cause)


def test_frequencies_that_a_cast_of_the_model_rounded_are_found():
    wide = partial(decoder, rotary=RotaryWithBuffer)
    cause = only_cause(compare(LONG, baseline=wide, target=lambda: wide().bfloat16()))
    assert (cause.status, cause.kind, cause.modules) == ("validated", "narrow_buffer", ["rotary"])
    short = compare(IDS, baseline=wide, target=lambda: wide().bfloat16())
    assert short.verdict == "pass"
    assert any("inv_freq is held in bfloat16" in note for note in short.notes)


def test_an_overflow_inside_a_layer_is_located():
    def loud(**parts):
        model = decoder(**parts)
        model.embed.weight.data *= 300
        return model

    target = partial(loud, norm=NormWithoutUpcast)
    cause = only_cause(compare(IDS, baseline=loud, target=target, dtype=Pair(None, "float16")))
    assert (cause.status, cause.kind) == ("validated", "overflow")
    assert "x.pow(2)" in line_of(cause)


def test_an_activation_beyond_float16_is_one_cause():
    def loud():
        model = decoder()
        model.blocks[0].mlp.up.weight.data *= 1e3
        model.blocks[0].mlp.down.weight.data *= 1e3
        return model

    result = compare(IDS, baseline=loud, target=loud, dtype=Pair(None, "float16"))
    cause = only_cause(result)
    assert (cause.kind, cause.modules) == ("overflow", ["blocks.0.mlp.down"])
    assert "nan_inf" in [each.kind for each in result.symptoms]


@SAME_AND_WIDER
def test_a_logic_fault_below_one_rounding_is_found_in_float32(dtype):
    class OtherEps(models.Norm):
        def __init__(self):
            super().__init__()
            self.eps = 1e-4

    result = against(dtype, norm=OtherEps)
    cause = only_cause(result)
    assert cause.status == "validated"
    assert cause.domain != "dtype"
    assert "eps" in cause.summary
    assert "stays in float32" in result.notes[0]
    assert result.target.dtypes[0] == "bfloat16"


def test_autocast_passes_and_its_logic_is_still_judged():
    class Gelu(models.Mlp):
        def forward(self, x):
            return self.down(nn.functional.silu(self.up(x)) * 1.002)

    assert against(None, kind=Autocast).verdict == "pass"
    assert "1.002" in line_of(only_cause(against(None, kind=Autocast, mlp=Gelu)))


def test_angles_from_a_matmul_under_autocast_are_caught():
    class Outer(models.Rotary):
        def forward(self, positions, dtype):
            angles = positions[:, None].float() @ self.inv_freq[None]
            angles = torch.cat((angles, angles), -1)
            return angles.cos().to(dtype), angles.sin().to(dtype)

    target = partial(decoder, Autocast, rotary=Outer)
    cause = only_cause(compare(LONG, baseline=partial(decoder, rotary=Outer), target=target))
    assert (cause.kind, cause.modules) == ("narrow_angles", ["rotary"])


def test_indices_that_flip_by_rounding_are_no_fault():
    class Choosing(models.Decoder):
        def forward(self, ids):
            return super().forward(ids).topk(8).indices

    class Worst(models.Decoder):
        def forward(self, ids):
            return super().forward(ids).topk(8, largest=False).indices

    check = partial(compare, IDS, baseline=partial(decoder, Choosing), dtype=Pair(None, "bfloat16"))
    result = check(target=partial(decoder, Choosing))
    assert (result.verdict, result.outputs[0].bit_exact) == ("pass", False)
    assert check(target=partial(decoder, Worst)).verdict == "fail"


def test_both_models_keep_their_types_and_values():
    baseline, target = decoder(), decoder(norm=NormWithoutUpcast).bfloat16()
    before = [{k: v.clone() for k, v in each.state_dict().items()} for each in (baseline, target)]
    assert compare(IDS, baseline=baseline, target=target).verdict == "fail"
    for model, state in zip((baseline, target), before, strict=True):
        torch.testing.assert_close(dict(model.state_dict()), state, rtol=0, atol=0)


@pytest.mark.parametrize("mixed", [False, True], ids=["cast", "to_float"])
def test_mindspore_in_float16(mixed):
    def baseline():
        return nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.LayerNorm(32), nn.Linear(32, 8))

    def port(approximate):
        layers = ms.nn.Dense(16, 32), ms.nn.GELU(approximate), ms.nn.LayerNorm([32], epsilon=1e-5)
        model = ms.nn.SequentialCell(*layers, ms.nn.Dense(32, 8))
        return model.to_float(ms.float16) if mixed else model

    x = np.random.default_rng(0).standard_normal((8, 16), np.float32)
    check = partial(
        compare, x, baseline=lambda: baseline().eval(), weights="random",
        dtype=None if mixed else Pair(None, "float16"),
    )  # fmt: skip
    result = check(target=partial(port, False))
    assert result.verdict == "pass"
    assert "the logic is right" in result.notes[0]
    assert "approximate" in only_cause(check(target=partial(port, True))).summary


def test_an_early_downcast_in_a_mindspore_port_is_located():
    class Port(ms.nn.Cell):
        def __init__(self, wide):
            super().__init__()
            self.weight, self.wide = ms.Parameter(ms.ops.ones(models.WIDTH)), wide

        def construct(self, x):
            wide = x.astype(self.wide)
            variance = (wide * wide).mean(-1, keep_dims=True)
            return self.weight * (wide / ms.ops.sqrt(variance + 1e-5)).astype(x.dtype)

    x = np.random.default_rng(0).standard_normal((16, models.WIDTH), np.float32)
    check = partial(compare, x, baseline=models.Norm, weights="random", dtype="float16")
    assert check(target=partial(Port, ms.float32)).verdict == "pass"
    assert "wide * wide" in line_of(only_cause(check(target=partial(Port, ms.float16))))


def test_a_recorded_float32_baseline_serves_a_bfloat16_target(pytester):
    pytester.makepyfile("""
        from functools import partial
        from pytest_accuracy import Pair
        from tests.devices import test_low_precision as parts

        def test_it(accuracy, request):
            faulty = request.config.getoption("accuracy_baseline")
            rotary = parts.NarrowRotary if faulty else parts.models.Rotary
            target = partial(parts.decoder, rotary=rotary, attention=parts.SpelledOutAttention)
            sides = {"baseline": parts.decoder, "target": target, "dtype": Pair(None, "bfloat16")}
            accuracy.using(**sides).compare(parts.LONG[:, :100])
    """)
    pytester.runpytest_inprocess("--accuracy-record").assert_outcomes(passed=1)
    result = pytester.runpytest_inprocess("--accuracy-baseline=recorded")
    result.stdout.fnmatch_lines(["1 cause*", "*1. validated  dtype  rotary*"])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_the_played_rounding_is_the_real_one_within_range(dtype):
    generator = np.random.default_rng(0)
    values = (generator.uniform(1, 2, 5000) * 2.0 ** generator.integers(-10, 14, 5000)).astype("f")
    real = values.astype(dtype_named(dtype)).astype("f")
    assert (rounded(values, dtype) == real).mean() > 0.999  # Ties may go either way.
    extreme = np.array([-3e38, np.inf, 1e6], "f")
    np.testing.assert_allclose(rounded(extreme, dtype), extreme, rtol=4e-3)
