"""A plain argument that a module is called with, followed to the caller that first passes it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from pytest_accuracy.causes.attributes import attribute, differ, with_edit
from pytest_accuracy.causes.built.search import if_affordable
from pytest_accuracy.causes.registry import register
from pytest_accuracy.causes.side_effects import does_harm, is_editable
from pytest_accuracy.engine.hypothesis import Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import source_text
from pytest_accuracy.source.files import File, Written
from pytest_accuracy.source.syntax import (
    Function,
    argument,
    has_unpacking,
    unused_parameters,
    values_bound,
)
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.changes import EditSource, PassArguments
from pytest_accuracy.traces.code import Definition


class Passing(NamedTuple):
    """One call in the source, and the parameter of its callee that gets the wrong value."""

    call: Call
    name: str
    caller: Call
    function: Definition
    file: File
    node: ast.Call

    @property
    def given(self) -> ast.expr | None:
        return argument(self.node, self.call.passed, self.name)


@register("difference", order=6, only=LayerFault)
def differences(fault: LayerFault) -> Iterator[Hypothesis]:
    return (each for each in _followed(fault) if not each.seen_as)


@register("guess", order=15, only=LayerFault)
def edits(fault: LayerFault) -> Iterator[Hypothesis]:
    """An edit of a caller acts outside the fault's own segment, which only a guess can."""
    return (each for each in _followed(fault) if each.seen_as)


@once_per_fault
def _followed(fault: LayerFault) -> list[Hypothesis]:
    call, match, found = fault.segment.scope, fault.segment.baseline_call, []
    for name, value in call.options.items():
        if differ(value, wanted := match.options.get(name, value)):
            chain = list(_passings(fault, call, name))
            plain, edited = _hypothesis(call, name, wanted, chain), None
            with if_affordable():
                if closes(fault.attempt(plain.changes)):
                    edited = next(_edited(fault, plain, chain, wanted), None)
            found.append(edited or plain)
    return found


def _hypothesis(call: Call, name: str, wanted: Any, chain: list[Passing]) -> Hypothesis:
    old, new = source_text(call.options[name]), source_text(wanted)
    is_default, layer = name not in call.passed, call.module.type
    kind = "causes.call_default_differs" if is_default else "causes.call_argument_differs"
    sites = [each.call.site for each in chain[::-1]] or [call.site]
    return Hypothesis(
        kind="call_argument",
        mistake=(name, call.options[name], wanted),
        domain="api_parameters",
        summary=say(kind, type=layer, name=name, target=old, baseline=new),
        hint=say("causes.pass_in_call", name=chain[-1].name if chain else name, value=new),
        changes=[PassArguments(call, {name: wanted})],
        places=[each for each in sites if each],
        values=[Values(name=name, baseline=new, target=old, is_default=is_default)],
    )


def _passings(fault: LayerFault, call: Call, name: str) -> Iterator[Passing]:
    """From the module's own call outwards, for as long as each caller hands down what it got."""
    if (passing := _passing(fault, call, name)) is None:
        return
    yield passing
    given, caller = passing.given, passing.caller
    function = passing.file.function_at(passing.node.lineno)
    outer = name if given is None and has_unpacking(passing.node) else getattr(given, "id", "")
    is_rebound = function and any(any(values_bound(each, outer)) for each in function.body)
    if (
        outer in caller.options
        and not is_rebound
        and not differ(caller.options[outer], call.options[name])
    ):
        yield from _passings(fault, caller, outer)


def _passing(fault: LayerFault, call: Call, name: str) -> Passing | None:
    if call.site is None or (file := fault.sources.file(call.site.file)) is None:
        return None
    line = call.site.line
    for caller in list(call.lineage())[1:]:
        for function in fault.target.code_of(caller.module).methods:
            if function.file == file.path and function.line <= line <= function.last_line:
                nodes = file.calls_at(line, call.module.name) or _calls_of_variables(file, line)
                return Passing(call, name, caller, function, file, nodes[0]) if nodes else None
    return None


def _calls_of_variables(file: File, line: int) -> list[ast.Call]:
    """Such as `layer(x)` in a loop, or `self.layers[0](x)`."""
    calls = (n for s in file.enclosing(line)[-1:] for n in ast.walk(s) if isinstance(n, ast.Call))
    return [n for n in calls if n.lineno == line and isinstance(n.func, ast.Name | ast.Subscript)]


def _edited(
    fault: LayerFault, plain: Hypothesis, chain: list[Passing], wanted: Any
) -> Iterator[Hypothesis]:
    """Those that close the gap and do no harm, from the outermost caller inwards."""
    for passing in chain[::-1]:
        reach: LayerFault | None = fault
        while reach and reach.segment.scope not in passing.caller.lineage():
            reach = reach.enclosing()
        if reach is None or not is_editable(fault, Written(passing.file, passing.node)):
            continue
        for each in _at_call(reach, plain, passing, wanted):
            is_closed = closes(reach.attempt(each.changes, is_guess=True))
            if is_closed and not does_harm(fault, each.changes[0]):
                yield replace(each, seen_as=reach)


def _at_call(
    fault: LayerFault, plain: Hypothesis, passing: Passing, wanted: Any
) -> Iterator[Hypothesis]:
    given, caller, name = passing.given, passing.caller, passing.name
    owner, _, setting = (ast.unparse(given) if given else "").partition(".")
    if owner == "self" and setting in caller.module.settings:
        found = with_edit(fault, attribute(fault, caller.module, setting, wanted))
        if found.edits:
            yield replace(found, places=[*found.places, *plain.places])
    # The caller may have the right value at hand, and only fail to pass it on.
    at_hand = {**caller.options, **{f"self.{n}": v for n, v in caller.module.settings.items()}}
    function = passing.file.node_of(passing.function)
    unused = unused_parameters(function) if isinstance(function, Function) else []
    named = [n for n, v in at_hand.items() if (name in n or n in unused) and not differ(v, wanted)]
    for text in (*named[:2], source_text(wanted)):
        if given:
            edit = fault.sources.replacement(Written(passing.file, given), text)
        else:
            fields = {"arguments": {name: text}, "parameters": list(passing.call.passed)}
            edit = fault.sources.edit(passing.file, passing.node, action="set_arguments", **fields)
        yield replace(
            plain,
            mistake=(passing.call.site, name, text),
            hint=say("causes.pass_in_call", name=name, value=text),
            changes=[EditSource(passing.function, label=f"{name}={text}", edits=[edit])],
            places=list(dict.fromkeys(filter(None, [passing.call.site, *plain.places]))),
        )
