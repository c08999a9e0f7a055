"""What else an edit changes than the fault that it is meant for."""

from __future__ import annotations

import ast
from dataclasses import replace

from pytest_accuracy.engine.hypothesis import Fault, once_per_fault
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.frames import can_be_blamed
from pytest_accuracy.source.syntax import Function
from pytest_accuracy.traces.calls import Slot
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Place

RUNS_IN_A_COMPARISON = 4


def compared_with(fault: LayerFault, *changes: Change) -> Measurement | None:
    """The whole comparison again, as if the edits were typed in. None if the model crashes."""

    def run() -> Measurement:
        with fault.target.changed(changes):
            found = measure(replace(fault.sides, loaded=None))
            assert found.free  # It is made when it is first asked for, which must be now.
            return found

    return fault.lab.experiment(fault.subject, run, RUNS_IN_A_COMPARISON * fault.seconds)


def does_harm(fault: Fault, change: Change) -> bool:
    """Whether it makes a right tensor wrong, or suits this repeat of a block and not another."""
    assert isinstance(fault, LayerFault)
    if (after := compared_with(fault, change)) is None:
        return True
    was, now = ({b.slot.key: b for b in each.faults} for each in (fault.measurement, after))
    if now.keys() - was.keys():
        return True
    own = fault.boundary.slot
    alike = (key for key, each in now.items() if _place(each.slot) == _place(own))
    # One that the edit does not reach stays as it is, and may have a fault of its own.
    return own.key not in now and any(now[key].error != was[key].error for key in alike)


def _place(slot: Slot) -> object:
    return slot.call.module.type, slot.call.site, slot.end, slot.name


def is_editable(fault: Fault, written: Written) -> bool:
    return can_be_blamed(written.file.path) and not _is_baselines(fault, written)


def _is_baselines(fault: Fault, written: Written) -> bool:
    """Whether the baseline is built with this expression too, so that an edit would change both."""
    file, places = written.file, _baseline_code(fault)
    around = file.enclosing(written.node.lineno)
    theirs = [file.enclosing(place.line) for place in places if place.file == file.path]
    if not around:  # In a decorator.
        return False
    if any(isinstance(each, Function) for each in around):
        functions = (each[-1] for each in theirs if each and isinstance(each[-1], Function))
        return any(each in around for each in functions)
    stored = (n for n in ast.walk(around[0]) if isinstance(getattr(n, "ctx", None), ast.Store))
    names = {getattr(around[0], "name", None) or getattr(each, "id", "") for each in stored}

    def uses_it(code: ast.AST) -> bool:
        return any(getattr(node, "id", None) in names for node in ast.walk(code))

    for line in {place.line for place in places if place.file == file.path}:
        # Of two factories on one line, one is the target's.
        lambdas = file.lambdas_at(line, file.tree)
        users = [each for each in file.enclosing(line) if isinstance(each, Function)]
        if all(map(uses_it, lambdas)) if lambdas else any(map(uses_it, users)):
            return True
    return False


@once_per_fault
def _baseline_code(fault: Fault) -> set[Place]:
    """The first line of each of its own constructors and methods, and the lines that build it."""
    modules = fault.baseline.structure.modules
    kinds = {each.type: each for each in modules if not each.builtin}
    codes = [fault.baseline.code_of(each) for each in kinds.values()]
    functions = (each for code in codes for each in (*code.constructors, *code.methods))
    return {Place(each.file, each.line) for each in functions}.union(*(m.built_at for m in modules))
