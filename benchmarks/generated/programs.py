"""A pair of models and the way to check it, as data: drawn from a seed, and made simpler."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmarks.generated.templates import TEMPLATES

SIDES = ("baseline", "target")
BLOCK_SHARES = {
    "attention": 5, "feed_forward": 3, "convolution": 3, "routing": 3, "state": 3,
    "recurrence": 2, "cache": 2, "outliers": 2,
}  # fmt: skip
CONTAINERS = ("dict", "tuple", "list", "namedtuple", "dataclass", "object")
DEPTHS = (1, 1, 1, 2, 2, 3)
BATCH, WIDTH, WORDS = 3, 16, 40


@dataclass(frozen=True)
class Block:
    """A template, and the names of the edits that are made in it."""

    kind: str
    seed: int
    features: tuple[str, ...] = ()
    baseline_rewrites: tuple[str, ...] = ()
    target_rewrites: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class Program:
    """The defaults are the simplest choices, which shrinking moves towards."""

    seed: int
    blocks: tuple[Block, ...]
    """The last is the model that holds the others."""
    baseline_framework: str = "torch"
    target_framework: str = "torch"
    baseline_container: str = "dict"
    target_container: str = "dict"
    length: int = 6
    padding: str | None = None
    calls: int = 1
    weights: str = "check"
    recording: str | None = None
    diagnosed: bool = False

    @property
    def faults(self) -> list[str]:
        return [f"{block.kind}.{name}" for block in self.blocks for name in block.faults]

    @property
    def has_cache(self) -> bool:
        return any(block.kind == "cache" for block in self.blocks)

    def framework(self, side: str) -> str:
        return getattr(self, f"{side}_framework")

    def edited(self, block: Block, side: str) -> tuple[str, list[str]]:
        """The block's source on that side, and the edits that could be made in it."""
        names = [*block.features, *getattr(block, f"{side}_rewrites")]
        names += [*block.faults * (side == "target"), *["padded"] * bool(self.padding)]
        arguments = ", mask" * bool(self.padding) + ", cache" * self.has_cache
        return TEMPLATES[block.kind].edited(names, arguments)

    def inputs(self) -> list[dict[str, Any]]:
        """The keyword arguments of each call."""
        rng, calls = np.random.default_rng(self.seed), []
        for _ in range(self.calls):
            call = {"inputs": rng.standard_normal((BATCH, self.length, WIDTH), np.float32)}
            if "tokens" in self.blocks[-1].features:
                call["inputs"] = rng.integers(0, WORDS, (BATCH, self.length))
            if self.padding:
                is_real = np.arange(self.length) >= rng.permutation([0, 1, 3])[:, None]
                mask = is_real if self.padding == "left" else is_real[:, ::-1]
                call["attention_mask"] = mask.astype(np.int64)
            if self.has_cache:
                call["cache"] = rng.standard_normal((BATCH, 3, self.length, WIDTH), np.float32)
            calls.append(call)
        return calls

    def with_block(self, index: int, **changes: Any) -> Program:
        changed = replace(self.blocks[index], **changes)
        return replace(self, blocks=(*self.blocks[:index], changed, *self.blocks[index + 1 :]))

    def simpler(self) -> Iterator[Program]:
        """Each program that is one step simpler, the largest steps first."""
        for index in range(len(self.blocks) - 1):
            yield replace(self, blocks=self.blocks[:index] + self.blocks[index + 1 :])
        plain = Program(self.seed, self.blocks)
        for name, value in vars(plain).items():
            if getattr(self, name) != value and not name.endswith("container"):
                yield replace(self, **{name: value})
        if {self.baseline_container, self.target_container} != {"dict"}:
            yield replace(self, baseline_container="dict", target_container="dict")
        for index, block in enumerate(self.blocks):
            for field in ("baseline_rewrites", "target_rewrites", "features", "faults"):
                names = getattr(block, field)
                if len(names) > 1:
                    yield self.with_block(index, **{field: ()})
                for name in names:
                    yield self.with_block(index, **{field: tuple(n for n in names if n != name)})


def draw(seed: int) -> Program:
    rng = random.Random(seed)
    kinds = rng.choices(list(BLOCK_SHARES), list(BLOCK_SHARES.values()), k=rng.choice(DEPTHS))
    container = rng.choice(CONTAINERS)
    program = Program(
        seed,
        tuple(Block(kind, rng.randrange(10_000)) for kind in [*kinds, "model"]),
        baseline_framework="mindspore" if rng.random() < 0.1 else "torch",
        target_framework="mindspore" if rng.random() < 0.33 else "torch",
        baseline_container=container,
        target_container=container,
        # At 16 the length equals the width, so an axis's size does not say where padding lies.
        length=rng.choice([6, 6, 9, WIDTH]),
        padding=rng.choice([None, None, None, "left", "left", "right"]),
        calls=3 if "state" in kinds and rng.random() < 0.7 else 1,
        recording=rng.choices([None, "full", "compact"], [90, 5, 5])[0],
        diagnosed=rng.random() < 0.1,
    )
    for index in range(len(program.blocks)):
        program = _with_right_edits(program, index, rng)
    if rng.random() < 0.55:
        program = _with_fault(program, rng)
    # Against a tuple, a dict's keys and their order mean nothing, so such a fault has no truth.
    if container == "dict" and not program.blocks[-1].faults and rng.random() < 0.4:
        program = replace(program, target_container="tuple")
    return replace(program, weights=rng.choice(["check", *_valid_weights(program)]))


def _with_right_edits(program: Program, index: int, rng: random.Random) -> Program:
    for field, kind, sides, factor in (
        ("features", "feature", SIDES, 1.0),
        ("baseline_rewrites", "rewrite", SIDES[:1], 0.3),
        ("target_rewrites", "rewrite", SIDES[1:], 1.0),
    ):
        is_torch = all(program.framework(side) == "torch" for side in sides)
        # An output that only the baseline has is a missing one, and a longer list is a fault.
        may_add_output = sides == ("target",) and program.target_container != "list"
        names = [
            edit.name
            for edit in TEMPLATES[program.blocks[index].kind].edits
            if edit.kind == kind and edit.name != "padded" and rng.random() < edit.chance * factor
            if is_torch or not edit.is_torch_only
            if may_add_output or edit.name != "extra_output"
        ]
        trial = program.with_block(index, **{field: tuple(names)})
        _, made = trial.edited(trial.blocks[index], sides[0])
        program = program.with_block(index, **{field: tuple(n for n in names if n in made)})
    return program


def _with_fault(program: Program, rng: random.Random) -> Program:
    index = rng.randrange(len(program.blocks))
    names = [e.name for e in TEMPLATES[program.blocks[index].kind].edits if e.kind == "fault"]
    for name in rng.sample(names, len(names)):
        mutant = program.with_block(index, faults=(name,))
        if name in mutant.edited(mutant.blocks[index], "target")[1]:
            return mutant
    return program


def _valid_weights(program: Program) -> list[str]:
    """The values of `weights` under which the truth, found with loaded weights, still holds."""
    if program.recording == "compact":
        return []
    for block in program.blocks:
        rewrites = {*block.baseline_rewrites, *block.target_rewrites}
        has_other_names = any(name.startswith(("renamed", "fused", "nested")) for name in rewrites)
        # Without names or values, only the order of use says which weight is which.
        if has_other_names and (block.faults or "reordered" in rewrites):
            return []
    # Other weights could make a material fault an immaterial one.
    return ["copy"] if program.faults else ["copy", "random"]
