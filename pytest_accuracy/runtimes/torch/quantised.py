"""Reads the quantised weights of `torch.ao` and of torchao."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal

import torch

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.quantised import QuantisedWeight, dequantised, levels_of, spread
from pytest_accuracy.traces.structure import Grid

Activations = Literal["float", "dynamic", "static"]
PACKED = ("_packed_params", "_all_weight_values", "_packed_weight_ih")
TORCHAO_ACTIVATIONS = ("act_quant_kwargs", "activation_quantization", "input_quant_func")


def is_packed(module: Any) -> bool:
    """Whether it is a layer of `torch.ao` that keeps its weights in a kernel's own layout."""
    attributes = vars(module).keys() | module._modules.keys()
    is_scripted = isinstance(module, torch.jit.ScriptModule)
    return not is_scripted and not attributes.isdisjoint(PACKED)


def is_stub(module: Any) -> bool:
    """It only quantises a tensor, by a scale and a zero point that are no weights of the model."""
    return type(module).__name__ == "Quantize" and type(module).__module__.startswith("torch.ao")


def is_torchaos(tensor: Any) -> bool:
    return type(tensor).__module__.startswith("torchao") and isinstance(tensor, torch.Tensor)


def packed_weights(module: Any) -> Iterator[tuple[str, Any]]:
    """A bias stays in float, so it is a plain tensor."""
    home = type(module).__module__
    activations: Activations = "dynamic" if ".dynamic." in home else "static"
    if hasattr(module, "get_weight"):  # A recurrent layer.
        for name in module.get_weight():
            yield name, _of_ao(lambda name=name: module.get_weight()[name], None, activations)  # type: ignore[misc]
        yield from module.get_bias().items()
    elif hasattr(module, "set_weight_bias"):
        store = partial(_set_with_bias, module)
        yield "weight", _of_ao(module.weight, store, activations)
        yield "bias", module.bias()
    elif hasattr(module, "set_weight"):  # An embedding.
        yield "weight", _of_ao(module.weight, module.set_weight, "float")


def _set_with_bias(module: Any, weight: Any) -> None:
    module.set_weight_bias(weight, module.bias())


def _of_ao(
    unpack: Callable[[], Any], store: Callable[[Any], None] | None, activations: Activations
) -> QuantisedWeight:
    tensor = unpack()
    shape = tuple(tensor.shape)
    if not tensor.is_quantized:  # It is stored in float16, and unpacked to float32.
        return QuantisedWeight(shape, Grid("float16"), lambda: unpack().numpy(force=True))
    name = str(tensor.dtype).removeprefix("torch.q")
    if name not in ("int8", "uint8"):
        return QuantisedWeight(shape, Grid(name), lambda: unpack().dequantize().numpy())
    if tensor.qscheme() == torch.per_tensor_affine:
        numbers = tensor.q_scale(), tensor.q_zero_point()
        make, axis = torch._make_per_tensor_quantized_tensor, 0
    else:
        axis = tensor.q_per_channel_axis()
        numbers = tensor.q_per_channel_scales(), tensor.q_per_channel_zero_points(), axis  # type: ignore[assignment]
        make = torch._make_per_channel_quantized_tensor
    scale, zero_point = (spread(each, shape, axis) for each in numbers[:2])
    stored = getattr(torch, name)
    grid = Grid(name, activations, scale, zero_point, levels_of(name))

    def set_levels(levels: Array) -> None:
        assert store is not None
        store(make(torch.tensor(levels).to(stored), *numbers))

    def read() -> Array:
        return dequantised(unpack().int_repr().numpy(), grid)

    return QuantisedWeight(shape, grid, read, set_levels if store else None)


def of_torchao(tensor: Any) -> QuantisedWeight:
    shape, device, levels = tuple(tensor.shape), str(tensor.device), getattr(tensor, "qdata", None)
    is_dynamic = any(getattr(tensor, name, None) is not None for name in TORCHAO_ACTIVATIONS)
    activations: Activations = "dynamic" if is_dynamic else "float"
    stored = getattr(tensor, "target_dtype", getattr(levels, "dtype", type(tensor).__name__))
    name = str(stored).removeprefix("torch.")
    is_plain = levels is not None and levels.dtype == torch.int8 and levels.shape == tensor.shape
    # With a scale of its inputs, as SmoothQuant has, it is no longer near the baseline's weight.
    if levels is None or not is_plain or getattr(tensor, "act_pre_scale", None) is not None:
        grid = Grid(name, activations)
        return QuantisedWeight(shape, grid, lambda: _floats(tensor.dequantize()), None, device)
    zero_point = 0 if tensor.zero_point is None else spread(_floats(tensor.zero_point), shape)
    scale = spread(_floats(tensor.scale), shape)
    grid = Grid(name, activations, scale, zero_point, levels_of(name))
    return QuantisedWeight(
        shape,
        grid,
        lambda: dequantised(_floats(levels), grid),
        lambda new: levels.copy_(torch.tensor(new)),
        device,
    )


def _floats(tensor: Any) -> Array:
    return tensor.detach().float().numpy(force=True)


def layout_like(tensor: Any) -> Callable[[Any], Any]:
    """For an activation of a statically quantised model."""
    numbers = tensor.q_scale(), tensor.q_zero_point(), tensor.dtype
    return lambda dense: torch.quantize_per_tensor(dense.float(), *numbers)
