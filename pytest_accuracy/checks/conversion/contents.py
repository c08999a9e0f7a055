"""Where each tensor of the target's checkpoint comes from, and what the inputs leave unproven."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.pairing.links import Link
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.layouts import squeezed
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.conversion import ConvertedWeight
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.runtimes.live.checkpoints import checkpoints_of
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.traces.structure import Module, Structure, Weight, is_saved


class Contents:
    """`sides` have been compared under weights="copy", which settles how the weights pair."""

    def __init__(self, sides: Sides, target: Model) -> None:
        self._sides, self._target = sides, target
        links = sides.links.by_target.values()
        self._copied = [link for link in links if link.sources[0].kind != "constant"]

    def require_sources(self) -> None:
        """A parameter with no source would be saved as it was initialised."""
        if not self._copied:
            raise CannotCheck(say("conversion.no_weights"))
        if paths := [w.path for w in self._alone(self._target.structure) if w.kind == "parameter"]:
            raise CannotCheck(
                say("conversion.no_source", weights=name_modules(paths), one=paths[0])
            )

    def weights(self) -> list[ConvertedWeight]:
        links = {id(self._target.tensors[link.target]): link for link in self._copied}
        return [
            _described(name, links.get(id(tensor)))
            for name, tensor in checkpoints_of(self._target).tensors().items()
        ]

    def warnings(self, comparison: Comparison) -> Iterator[str]:
        ran = {layer.target_module for layer in comparison.layers}
        used = {w.tied_to or w for w in self._target.structure.weights if _has_run(w.owner, ran)}
        idle = (k.target for k in self._copied if (k.target.tied_to or k.target) not in used)
        paths = [each.path for each in idle if is_saved(each) and not self._is_ignored(each)]
        if paths and self._sides.settings.layers:
            yield say("conversion.not_run", weights=name_modules(paths))
        if paths := [each.path for each in self._alone(self._target.structure)]:
            yield say("conversion.own_buffers", weights=name_modules(paths))
        left = self._alone(self._sides.baseline.structure)
        if paths := [each.path for each in left if each.kind == "parameter"]:
            yield say("conversion.left_behind", weights=name_modules(paths))

    def _alone(self, structure: Structure) -> list[Weight]:
        """One paired name serves for all the names of a tied weight."""
        links = self._sides.links
        paired = {each.tied_to or each for each in structure.weights if each in links}
        alone = (w for w in links.unpaired(structure) if (w.tied_to or w) not in paired)
        return [each for each in alone if not self._is_ignored(each)]

    def _is_ignored(self, weight: Weight) -> bool:
        return is_ignored(self._sides.settings, enclosing(weight.path))


def _has_run(module: Module, ran: set[str | None]) -> bool:
    """A framework's attention reads its children's weights, and a list of weights is not called."""
    parent = module.parent
    is_read = parent and (parent.builtin or module.type.startswith("Parameter"))
    return module.path in ran or bool(is_read and parent and parent.path in ran)


def _described(name: str, link: Link | None) -> ConvertedWeight:
    if link is None:
        return ConvertedWeight(name=name)
    source, target, steps = link.sources[0].value, link.target.value, []
    if link.fold:
        steps.append(say("conversion.folded"))
    elif link.fusion and link.fusion.part is None:
        steps.append(say("conversion.fused"))
    elif link.fusion:
        parts = len(link.fusion.sizes)
        steps.append(say("conversion.split", part=(link.fusion.part or 0) + 1, parts=parts))
    if link.transpose_sources != link.transpose_target and len(squeezed(target.shape)) == 2:
        steps.append(say("conversion.transposed"))
    elif not link.fusion and source.shape != target.shape:
        steps.append(say("conversion.reshaped"))
    if source.dtype != target.dtype:
        steps.append(say("conversion.cast", dtype=target.dtype))
    return ConvertedWeight(name=name, sources=[each.path for each in link.sources], steps=steps)
