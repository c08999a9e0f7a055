"""Notes which of a framework's losses, optimizers and the like the user's code calls, and how.

A profile function sees every Python call with its arguments, however the name was imported.
"""

from __future__ import annotations

import re
import traceback
from itertools import takewhile
from types import CodeType, FrameType
from typing import Any

from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.frames import is_users, place_of
from pytest_accuracy.traces.steps import CLASS_WEIGHTS, Use
from pytest_accuracy.traces.tree import is_plain

WANTED = re.compile(r"(?i)loss$|entropy|kl_div|^clip_(by|grad)|^clip_.*norm")
BUILT = re.compile(r"\.optim\.|learning_rate_schedule")
SCHEDULES = "dynamic_lr"
TRAINER = f"{__package__}.trainer"
"""The frames that called this module belong to the test, not to the training."""


def _caller(frame: FrameType) -> FrameType | None:
    """A library may build a schedule for the user, whose own line is the one to show."""
    outwards = (each for each, _ in traceback.walk_stack(frame))
    inside = takewhile(lambda each: each.f_globals.get("__name__") != TRAINER, outwards)
    users = filter(is_users, inside)
    return min(users, key=lambda each: "-packages" in each.f_code.co_filename, default=None)


class UseCollector:
    """A profile function. It skips the calls that a noted call makes in turn."""

    def __init__(self, model: Model, store: Store) -> None:
        self.found: list[Use] = []
        self.codes: dict[CodeType, None] = {}
        """The user's functions that ran."""
        self._model, self._runtime, self._store = model, model.runtime, store
        self._open: FrameType | None = None

    def __call__(self, frame: FrameType, event: str, _argument: Any) -> None:
        if self._open is not None:
            if event == "return" and frame is self._open:
                self._open = None
        elif event == "call":
            if is_users(frame):
                self.codes[frame.f_code] = None
            elif str(frame.f_globals.get("__name__")).startswith(self._runtime.framework):
                self._note(frame)

    def _note(self, frame: FrameType) -> None:
        code, home = frame.f_code, frame.f_globals["__name__"]
        is_layer = code.co_name == self._runtime.forward_method
        is_built = code.co_name == "__init__" and BUILT.search(home)
        is_schedule = home.endswith(SCHEDULES) and not code.co_name.startswith("_")
        if not (is_layer or is_built or is_schedule or WANTED.search(code.co_name)):
            return
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        values = {name: frame.f_locals.get(name) for name in names}
        owner = values.pop("self", None)
        name = code.co_name if owner is None else type(owner).__name__
        caller = _caller(frame)
        if caller is None or (is_layer and not WANTED.search(name)):
            return
        function = frame.f_globals.get(name) if owner is None else type(owner)
        callee = self._model.callee(function) if callable(function) else None
        after_first = names[1 + (owner is not None) :]
        tensors = [n for n in after_first if self._runtime.is_tensor(values[n])]
        if is_layer:  # A loss layer was given its class weights when it was built.
            values |= {n: getattr(owner, n, None) for n in CLASS_WEIGHTS}
            tensors += [n for n in CLASS_WEIGHTS if self._runtime.is_tensor(values[n])]
        with our_own_code():
            kept = {n: self._store.keep(self._runtime.to_array(values[n])) for n in tensors}
        if is_layer:
            values = {n: v for n, v in vars(owner).items() if n[0] != "_" and n != "training"}
        settings = {n: v for n, v in values.items() if is_plain(v) and v is not None}
        self.found.append(Use(name, place_of(caller), settings, kept, callee))
        self._open = frame
