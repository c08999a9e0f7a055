"""A node of an exported graph with a wrong attribute, constant or operator."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, permutations
from typing import Any

from pytest_accuracy.catalogue.graphs import other_choices, other_operators
from pytest_accuracy.catalogue.layers import in_torch_terms
from pytest_accuracy.causes.attributes import baseline_numbers, differ
from pytest_accuracy.engine.hypothesis import Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import is_same_but_for_shape
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.solving import solutions
from pytest_accuracy.numerics.thresholds import FEW_ELEMENTS
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure, some_of, source_text
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.changes import EditNodes
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.graphs import Node
from pytest_accuracy.traces.structure import Module

MOST_GUESSES = 200
MOST_SOLVED = 8
ABOUT_STORAGE = ("to", "stash_type", "saturate", "allowzero", "cudnn_enable", "non_blocking")
Setting = tuple[list[Node], str]
"""Nodes of one operator that have one value under this name, as when they share a constant."""


def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    """What the baseline itself states comes first, since a fitted number proves less."""
    suspects = _suspects(fault)
    settings = list(_settings(suspects))
    stated = (
        _with_setting(fault, setting, value)
        for setting in settings
        for value in _stated_values(fault, setting)
    )
    others = (
        _with_setting(fault, setting, value)
        for setting in settings
        for value in _other_values(_value_of(setting))
    )
    operators = (each for node in suspects for each in _other_operations(fault, node))
    yield from islice(chain(_as_before(fault, settings), stated, operators, others), MOST_GUESSES)
    if fault.expected.size >= FEW_ELEMENTS and not fault.boundary.distance.problem:
        numbers = [each for each in settings if isinstance(_value_of(each), float)]
        for setting in numbers[:MOST_SOLVED]:
            for value in solutions(
                partial(_result, fault, setting), _value_of(setting), fault.expected
            ):
                yield _with_setting(fault, setting, value)


@once_per_fault
def _suspects(fault: LayerFault) -> list[Node]:
    """The nodes whose results the baseline lacks, and that lead to none that it has."""
    theirs = [v for op in fault.baseline_operations for v in op.outputs.values() if v.shape]
    theirs += [v for call in fault.segment.baseline_calls for v in call.inputs.values()]
    limit = max(fault.limit, min(fault.error, fault.measurement.limits.near) / 10)
    # Of the operations that one node runs, the last gives its result.
    results = {each.node: each for each in fault.traced().operations if each.node}
    right: set[str] = set()
    suspects = []
    for node, operation in reversed(results.items()):
        values = (each.read() for each in operation.outputs.values() if is_float(each.dtype))
        if not right.isdisjoint(node.outputs) or any(
            each.size > 1 and each.min() < each.max() and is_same_but_for_shape(known, each, limit)
            for each in values
            for known in theirs
        ):
            right.update(node.inputs)
        else:
            suspects.append(node)
    return suspects[::-1] or list(results)


def _settings(nodes: Sequence[Node]) -> Iterator[Setting]:
    groups: dict[tuple[str, str, str], list[Node]] = {}
    for node in nodes:
        for name in (each for each in node.settings if each not in ABOUT_STORAGE):
            groups.setdefault((node.operator, name, repr(node.settings[name])), []).append(node)
    for (_, name, _), group in groups.items():
        yield group, name
        yield from (([node], name) for node in group if group[1:])


def _value_of(setting: Setting) -> Any:
    return setting[0][0].settings[setting[1]]


def _as_before(fault: LayerFault, settings: Sequence[Setting]) -> Iterator[Hypothesis]:
    """The same mistake is mostly in every repeat of a block."""
    proven = (each.hypothesis for each in fault.lab.findings if each.status == "validated")
    for change in [c for each in proven for c in each.changes if isinstance(c, EditNodes)][-4:]:
        node, fields = next(iter(change.nodes.items()))
        for name, value in fields.get("settings", {}).items():
            for setting in (each for each in settings if each[1] == name):
                if _value_of(setting) == node.settings[name]:
                    yield _with_setting(fault, setting, value)


def _stated_values(fault: LayerFault, setting: Setting) -> Iterator[Any]:
    """The baseline's settings and the arguments of its operations, where they are of this type."""
    value, module = _value_of(setting), fault.segment.baseline_call.module
    operations = fault.baseline_operations
    known = [
        *(each.scalars[setting[1]] for each in operations if setting[1] in each.scalars),
        *(
            each
            for call in fault.segment.baseline_calls
            for each in in_torch_terms(call.module).values()
        ),
    ]
    if isinstance(value, float):
        numbers = baseline_numbers(operations, module)
        numbers += [each**0.5 for each in numbers if 1e-3 < each < 1e3]
        found: list[Any] = [float(f"{each:.8g}") for each in numbers]
    elif isinstance(value, list | tuple) and all(type(each) is int for each in value):
        lists = ([each] if type(each) is int else each for each in known)
        sizes = (list(each) for each in lists if isinstance(each, list | tuple) and each)
        # ONNX states a padding for each edge, and torch for each axis or for all at once.
        found = [each * (len(value) // len(each)) for each in sizes if len(value) % len(each) == 0]
        found = [each for each in found if all(type(n) is int and abs(n) <= 64 for n in each)]
    else:
        found = [each for each in known if type(each) is type(value) and type(each) is not int]
    distinct = {repr(each): each for each in found if each != [] and differ(value, each)}
    yield from distinct.values()


def _other_values(value: Any) -> Iterator[Any]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int) and abs(value) <= 4:  # An axis, or a switch.
        yield from (each for each in (0, 1, -1, 2, -2, 3) if each != value)
    elif isinstance(value, int) and abs(value) < 2**31:
        yield from (value - 1, value + 1)
    elif isinstance(value, str):
        yield from other_choices(value)
    elif isinstance(value, list | tuple) and len(value) == 1:
        yield from ([each] for each in _other_values(value[0]))
    elif isinstance(value, list | tuple) and len(value) <= 4:
        yield from (
            list(each) for each in dict.fromkeys(permutations(value)) if list(each) != list(value)
        )


def _result(fault: LayerFault, setting: Setting, value: float) -> Array | None:
    changes = _with_setting(fault, setting, value).changes
    return fault.lab.experiment(fault.subject, lambda: fault.rerun(changes).result, fault.seconds)


def _with_setting(fault: LayerFault, setting: Setting, wanted: Any) -> Hypothesis:
    (nodes, name), node = setting, setting[0][0]
    old, new, names = source_text(node.settings[name]), source_text(wanted), _names(nodes)
    label = say("exports.setting_label", name=name, value=new, nodes=names)
    return _about(
        fault,
        node,
        kind="node_setting",
        mistake=(node.operator, name, old, new),
        domain="api_parameters",
        summary=say(
            "exports.setting_differs",
            number=len(nodes),
            nodes=names,
            operator=node.operator,
            name=name,
            old=old,
            new=new,
            baseline=_baseline_name(fault),
        ),
        hint=say("exports.set_or_export", name=name, value=new, operator=node.operator),
        changes=[EditNodes({each: {"settings": {name: wanted}} for each in nodes}, label=label)],
        values=[Values(name=name, baseline=new, target=old)],
        evidence=[say("exports.in_nodes", nodes=names)],
    )


def _other_operations(fault: LayerFault, node: Node) -> Iterator[Hypothesis]:
    for other in other_operators(node.operator):
        yield _about(
            fault,
            node,
            kind="node_operator",
            mistake=(node.operator, other),
            domain="model",
            summary=say(
                "exports.operator_differs",
                other=other,
                node=node.name,
                baseline=_baseline_name(fault),
                operator=node.operator,
            ),
            hint=say("exports.replace_or_export", operator=node.operator, other=other),
            changes=[
                EditNodes(
                    {node: {"operator": other}},
                    label=say("exports.operator_label", other=other, node=node.name),
                )
            ],
            values=[Values(name=node.name, baseline=other, target=node.operator)],
            evidence=[say("exports.in_nodes", nodes=node.name)],
        )


def _about(fault: LayerFault, node: Node, **fields: Any) -> Hypothesis:
    path = node.scopes[-1].path if node.scopes else ""
    module = next((each for each in fault.modules if each.path == path), None)
    return Hypothesis(
        module=module if module in fault.matches else None,
        places=[node.place] if node.place else [],
        baseline_place=_baseline_place(fault),
        **fields,
    )


def _baseline_place(fault: LayerFault) -> Place | None:
    module = fault.segment.baseline_call.module
    if forward := fault.baseline.code_of(module).forward:
        return Place(forward.file, forward.line)
    return next(iter(module.built_at), fault.segment.baseline_call.site)


def _baseline_name(fault: LayerFault) -> str:
    module: Module = fault.segment.baseline_call.module
    return say("exports.baselines_module", path=module.path or module.type)


def _names(nodes: Sequence[Node]) -> str:
    return joined("common.and", [each.name for each in nodes[:2]]) + (
        say("common.and_more", number=len(nodes) - 2) if nodes[2:] else ""
    )


def unexplained(fault: LayerFault, obstacle: str | None) -> Hypothesis:
    """It names the nodes in which the graph leaves the baseline, and what that computes there."""
    suspects: list[Node] = []
    theirs: list[Operation] = []
    with fault.lab.contained():
        suspects, theirs = _suspects(fault), fault.baseline_operations
    name, error = _baseline_name(fault), figure(fault.error)
    summary = say("exports.step_is_missing", baseline=name, error=error)
    if suspects:
        summary = say("exports.nodes_differ", node=suspects[0].name, baseline=name, error=error)
    steps = (
        ("baseline", [each.name for each in theirs]),
        ("target", [n.operator for n in suspects]),
    )
    return Hypothesis(
        kind="unexplained",
        mistake=(fault.segment.scope.module.type, fault.boundary.slot.end),
        domain="model",
        summary=summary,
        hint=say("exports.export_again"),
        checks=[obstacle or say("exports.no_edit_helps")],
        evidence=[say("exports.side_runs", side=s, names=some_of(n, 12)) for s, n in steps if n],
        places=[each.place for each in suspects[:1] if each.place],
        baseline_place=_baseline_place(fault),
    )
