"""Weights that accelerate keeps on the host or on disk, and loads only while their layer runs.

In their place the model holds placeholders on the meta device. Here each placeholder is tied to
where its values are, so that it can be read and set like any weight, one at a time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
from torch.utils._python_dispatch import _disable_current_modes
from torch.utils.weak import WeakIdKeyDictionary


class Source(NamedTuple):
    read: Callable[[], Any]
    """Gives the tensor, on the host."""
    device: str
    """Where its layer runs."""


class _Place(NamedTuple):
    owner: Any
    registry: dict[str, Any]
    name: str
    placeholder: Any


_sources = WeakIdKeyDictionary()


def source_of(tensor: Any) -> Source | None:
    return _sources.get(tensor) if tensor.is_meta else None


def _hooks(module: Any) -> list[Any]:
    hook = vars(module).get("_hf_hook")
    return [each for each in getattr(hook, "hooks", [hook]) if getattr(each, "offload", False)]


def _places(module: Any, hook: Any) -> dict[str, _Place]:
    """By the name under which the hook looks each one up."""
    owners = module.named_modules() if hook.place_submodules else [("", module)]
    return {
        f"{path}.{name}".lstrip("."): _Place(owner, registry, name, tensor)
        for path, owner in owners
        for registry in (owner._parameters, owner._buffers)
        for name, tensor in registry.items()
        if tensor is not None and tensor.is_meta
    }


def note(module: Any) -> None:
    """Finds the values of the weights that this module's hook loads."""
    for hook in _hooks(module):
        device = torch.device(hook.execution_device)
        full = device.type if device.type == "cpu" else f"{device.type}:{device.index or 0}"
        for name, place in _places(module, hook).items():
            if place.placeholder not in _sources:
                read = partial(hook.weights_map.__getitem__, name)
                _sources[place.placeholder] = Source(read, full)


def swap(placeholder: Any, content: Any, keep: Callable[[Any], Callable[[], Any]]) -> Any:
    """As `Runtime.swap`. The old content is a placeholder too, so nothing is loaded for it."""
    old = placeholder.data
    _sources[old] = own = _sources[placeholder]
    _sources[placeholder] = source_of(content) or own._replace(read=keep(content))
    placeholder.data = torch.empty(content.shape, dtype=content.dtype, device="meta")
    return old


@contextmanager
def followed(model: Any) -> Iterator[None]:
    """For the block, the hooks load what was last set, and put the same placeholders back."""
    with ExitStack() as stack:
        for module in model.modules():
            note(module)
            for hook in _hooks(module):
                _follow(stack, module, hook)
        yield


def _follow(stack: ExitStack, module: Any, hook: Any) -> None:
    places, load, unload = _places(module, hook), hook.pre_forward, hook.post_forward

    def pre_forward(*args: Any, **kwargs: Any) -> Any:
        with _disable_current_modes():  # Loading is none of the model's operations.
            return load(*args, **kwargs)

    def post_forward(*args: Any) -> Any:
        with _disable_current_modes():
            output = unload(*args)
        for place in places.values():
            place.registry[place.name] = place.placeholder
        return output

    weights = _Weights(places, hook.weights_map)
    stack.enter_context(patch.object(hook, "weights_map", weights))
    stack.enter_context(patch.multiple(hook, pre_forward=pre_forward, post_forward=post_forward))
    for place in places.values():
        stack.callback(_sources.__setitem__, place.placeholder, _sources[place.placeholder])
        if place.owner is not module:
            stack.enter_context(place.owner.register_forward_pre_hook(partial(_load, place)))


def _load(place: _Place, *_: Any) -> None:
    """A hook may load a whole block, so a layer of it that is repeated alone has no weights yet."""
    if place.registry[place.name].is_meta:
        source = _sources[place.placeholder]
        with _disable_current_modes():
            tensor = source.read().to(source.device, place.placeholder.dtype)
            is_parameter = isinstance(place.placeholder, torch.nn.Parameter)
            place.registry[place.name] = (
                torch.nn.Parameter(tensor, False) if is_parameter else tensor
            )


class _Weights(Mapping[str, Any]):
    def __init__(self, places: Mapping[str, _Place], others: Mapping[str, Any]) -> None:
        self._places, self._others = places, others

    def __getitem__(self, name: str) -> Any:
        place = self._places.get(name)
        return _sources[place.placeholder].read() if place else self._others[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._others)

    def __len__(self) -> int:
        return len(self._others)
