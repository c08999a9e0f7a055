"""A runner that answers from the recording of a forward pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pytest_accuracy.messages import say
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.forward import Forward, StoredOperation, restore_trace
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.results.check import Environment
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import MOST_OPERATIONS, Call, Operation, word_of
from pytest_accuracy.traces.runner import Ability
from pytest_accuracy.traces.stored import StoredRunner


class RecordedRunner(StoredRunner):
    def __init__(self, recording: Recording[Forward], root: Path, side: Side = "baseline") -> None:
        environment = recording.manifest.environment or Environment(runtime="recorded")
        super().__init__(side, restore_trace(recording, root), environment)
        self.recording = recording
        self._files = Files(root)
        self.files = set(map(self._files.path, recording.content.sources))
        if recording.manifest.form == "full":
            self.abilities |= {Ability.OPERATIONS}

    def needed_live(self) -> list[str]:
        estimated = say("recordings.floor_not_recorded", modules=name_modules(self.estimated))
        return [*self.left_out, *([estimated] if self.estimated else [])]

    def operations(
        self, call: Call, skipped: Callable[[Call], bool], only: re.Pattern[str] | None = None
    ) -> list[Operation]:
        every = self._stored_operations(call, skipped)
        found = [each for each in every if not only or only.match(word_of(each[1].name))]
        del found[MOST_OPERATIONS:]
        values = self.recording.values
        with decoding(self.recording.path):
            return [
                Operation(
                    stored.name,
                    position,
                    owner.module,
                    {name: values[number] for name, number in stored.inputs.items()},
                    {name: values[number] for name, number in stored.outputs.items()},
                    plain.decode_all(stored.scalars),
                    [self._files.restore(place) for place in stored.places],
                    device=stored.device,
                )
                for position, (owner, stored) in enumerate(found)
            ]

    def _stored_operations(
        self, call: Call, skipped: Callable[[Call], bool]
    ) -> Iterator[tuple[Call, StoredOperation]]:
        own = self.recording.content.calls[call.position].operations
        for done, child in enumerate([*call.children, None]):
            yield from ((call, each) for each in own if each.after == done)
            if child and not skipped(child):
                yield from self._stored_operations(child, skipped)
