"""The judge of a forward pass, for live models, recordings and dumps alike."""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

from pytest_accuracy.engine.judging.inherited import judge_without_isolation
from pytest_accuracy.engine.judging.isolation import Boundary, Isolation, Policy
from pytest_accuracy.engine.judging.limits import Limits, precision_of
from pytest_accuracy.engine.judging.measurement import Measurement, baseline_slots, judge
from pytest_accuracy.engine.judging.moved_steps import MovedSteps, repeats
from pytest_accuracy.engine.judging.outputs import OutputJudge, names_of
from pytest_accuracy.engine.judging.padding import find_padding, mask_named
from pytest_accuracy.engine.judging.patterns import enclosing, require_matches
from pytest_accuracy.engine.judging.scratch import is_scratch
from pytest_accuracy.engine.judging.side_calls import with_side_calls
from pytest_accuracy.engine.judging.summarised_parts import has_whole_target, with_parts_summarised
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import listed, say
from pytest_accuracy.numerics.thresholds import QUANTISED_NEAR
from pytest_accuracy.traces.calls import Call, Key

MOST_ISOLATED_RUNS = 8
MOST_SHARED_INPUTS = 3


def measure(sides: Sides, known_to_agree: Set[Key] = frozenset()) -> Measurement:
    """Pairs and judges every tensor that the sides share.

    The boundaries that are `known_to_agree` in float32 are never left free. In 16 bits the limits
    are so coarse that any small gap would look like a step that the port makes in another place.
    """
    if sides.settings.layers and not sides.has_folded_baseline:
        return _measure(sides, Policy(), known_to_agree)
    outputs = _measure(sides, Policy(only_outputs=True), known_to_agree)
    if not outputs.fails or sides.has_folded_baseline:
        return outputs
    # The layers still serve to find the causes, to pair weights, and for `accept` and `ignore`.
    try:
        found = _measure(sides, Policy(), known_to_agree)
    except CannotCheck:
        return outputs
    if found.fails_at_the_end:
        return found
    return found.with_boundaries(replace(each, state="boundary") for each in found.faults)


def screen(sides: Sides) -> Measurement:
    """One plain run of the target, judged by what it returns and writes. A fault in it is no
    verdict yet: `measure` may find that it is padding, or a gap that the user allows.
    """
    policy = Policy(only_outputs=True)
    found = _isolate(sides, _limits(sides), policy)
    if found.crash:
        raise found.crash
    return _checked(found.with_boundaries(judge(found, each) for each in found.finals), policy)


def isolated_once(sides: Sides) -> Measurement:
    """Every pair of tensors with its error, and nothing judged yet."""
    found = _isolate(sides, replace(_limits(sides), least_near=QUANTISED_NEAR), Policy())
    if found.crash:
        found = _isolate(sides, found.limits, Policy(only_outputs=True))
    if found.crash:
        raise found.crash
    require_matches(sides.settings, list(_ignorable(found)), say("engine.ignorable"))
    return _checked(found, Policy(only_outputs=True))


def _limits(sides: Sides) -> Limits:
    baseline, tolerance = sides.baseline, sides.settings.tolerance
    precision = precision_of(baseline.structure, baseline.calls)
    declared = sides.target.structure.main_dtype() or precision
    budget = sides.settings.output_budget
    return Limits(baseline, tolerance, precision, declared, None, sides.returns_logits, budget)


def _measure(sides: Sides, policy: Policy, known_to_agree: Set[Key]) -> Measurement:
    """Isolates the target, and judges each boundary.

    A difference may be only a step that the port makes in another place. That boundary is then left
    free, which means that it is not replaced, and the isolated run is repeated.
    """
    baseline, target, limits = sides.baseline, sides.target, _limits(sides)
    found = _isolate(sides, limits, policy)
    require_matches(sides.settings, list(_ignorable(found)), say("engine.ignorable"))
    mask = mask_named(sides.settings.padding, found)
    if (mixed := precision_of(target.structure, found.calls)) != limits.target_precision:
        limits = replace(limits, target_precision=mixed)
        found = _isolate(sides, limits, policy)
    if not sides.isolates:
        return _checked(_carried(found, mask), policy)
    found = _judged(found)
    if mask and found.fails and (padding := find_padding(baseline, mask, sides.settings)):
        limits = replace(limits, padding=padding)
        found = _judged(_isolate(sides, limits, policy))
    for _ in range(MOST_ISOLATED_RUNS):
        if (better := _next_policy(found, policy, known_to_agree)) == policy:
            break
        found = _judged(_isolate(sides, limits, policy := better))
    found = _without_writing_through(found, policy)
    # Once the shapes differ, a crash further on is that fault's doing.
    crash = found.free.crash or found.crash
    if crash and not any(each.has_other_shape for each in found.faults):
        raise crash
    return with_side_calls(_checked(found, policy))


def _carried(found: Measurement, mask: str | None) -> Measurement:
    """For a run that could not be isolated."""

    def judged(found: Measurement) -> Measurement:
        return _without_harmless_ends(judge_without_isolation(with_parts_summarised(found)))

    result, sides = judged(found), found.sides
    if mask and has_whole_target(found):
        padding = find_padding(sides.baseline, mask, sides.settings)
        if padding and padding.unpadded:
            # Large values at padded positions could also hide a fault at the real ones.
            real = judged(replace(found, limits=replace(found.limits, padding=padding)))
            return real if real.fails or result.fails else result
    return result


def _without_writing_through(found: Measurement, policy: Policy) -> Measurement:
    """A wrong input is mended in place, since a residual connection may hold it too. But it may be
    wrong for the callee alone, and mending it then spoils the rest. Fewer faults tell which it is.
    """
    overwritten = (each for each in found.faults if each.is_overwritten and each.slot.call.parent)
    for group in list(dict.fromkeys(repeats(overwritten).values()))[:MOST_SHARED_INPUTS]:
        keys, first = {each.slot.key for each in group}, min(each.order for each in group)
        if any(each.order > first and each.slot.key not in keys for each in found.faults):
            tried = replace(policy, shared=policy.shared | keys)
            other = _judged(_isolate(found.sides, found.limits, tried))
            if not other.crash and 0 < len(other.faults) < len(found.faults):
                found, policy = other, tried
    return found


def _ignorable(found: Measurement) -> Iterator[str]:
    structures = found.sides.baseline.structure, found.sides.target.structure
    yield from (module.path for each in structures for module in each.modules)
    for root in (found.sides.baseline.calls[0], found.calls[0]):
        yield from (outer for name in root.outputs for outer in enclosing(name))
        yield from (n for e in root.effects for part in e.parts.values() for n in names_of(e, part))
        yield from root.passed
    yield from (weight.path for each in structures for weight in each.weights)


def _isolate(sides: Sides, limits: Limits, policy: Policy) -> Measurement:
    """Pairs and measures every tensor. A guess at a weight that proves wrong costs another run."""
    for _ in range(MOST_ISOLATED_RUNS):
        sides.settings.progress(say("engine.isolated_run"))
        isolation = Isolation(sides, limits, policy)
        run = sides.target.run(isolation)
        if run.crash and not run.calls:
            raise run.crash
        if corrections := isolation.matcher.corrections:
            sides.link(corrections)
        if sides.links.is_on_trial:
            sides.links = replace(sides.links, is_on_trial=False)
        elif not (corrections and sides.loaded):
            break
    boundaries = isolation.boundaries
    fixed = frozenset(baseline_slots(each for each in boundaries.values() if each.replaced_as))
    call_matches = isolation.matcher.call_matches
    outputs = OutputJudge(sides, run.calls[0], isolation.effects, limits.near)
    return Measurement(
        sides, limits, run.calls, call_matches, boundaries, fixed, outputs, run.crash, run.ties
    )


def _judged(found: Measurement) -> Measurement:
    found = found.with_boundaries(judge(found, each) for each in found.boundaries.values())
    absorbed = (each for each in found.faults if each.is_free and found.is_absorbed(each))
    found = found.with_boundaries(replace(each, state="boundary") for each in absorbed)
    found = _without_harmless_ends(found)
    # A replaced tensor may have been a view of what is written, so only the free run can tell.
    written = [each for each in found.faults if each.slot.is_written]
    right = (each for each in written if found.holds(each, found.free) or _is_knock_on(found, each))
    return found.with_boundaries(replace(each, state="boundary") for each in right)


def _without_harmless_ends(found: Measurement) -> Measurement:
    """A plain number that the baseline does not repeat, such as a time, is left out. So is an input
    that a side works on in place. Each gets a warning.
    """

    def is_harmless(boundary: Boundary) -> bool:
        sides, slots = found.sides, (boundary.match.slots[0], boundary.slot)
        for runner, slot in zip((sides.baseline, sides.target), slots, strict=True):
            if effect := slot.effect:
                is_plain = effect.parts[slot.name].kind == "number" or effect.kind == "state"
                if boundary.state == "untrusted" and is_plain:
                    return True
                if effect.kind == "argument" and is_scratch(
                    runner, slot.call, effect, found.limits.near
                ):
                    return not all(s.effect and s.effect.is_returned for s in slots)
        return False

    ends = (each for each in found.finals if each.state in ("fault", "untrusted"))
    return found.with_boundaries(
        replace(each, state="ignored") for each in ends if is_harmless(each)
    )


def _is_knock_on(found: Measurement, written: Boundary) -> bool:
    """State in a module that has a fault already. The free run still holds it to its limit."""
    blamed = (found.blamed(b)[0] for b in found.faults if not b.slot.is_written)
    return written.slot.name.startswith("state") and found.blamed(written)[0] in blamed


def _next_policy(found: Measurement, policy: Policy, known_to_agree: Set[Key]) -> Policy:
    if moved := MovedSteps(found).find(policy.free | known_to_agree):
        return replace(policy, free=policy.free | {each.slot.key for each in moved})
    if not policy.force_shapes and any(b.has_other_shape and not b.is_final for b in found.faults):
        return replace(policy, force_shapes=True)
    return replace(policy, gentle=True) if found.crash else policy


def _checked(found: Measurement, policy: Policy) -> Measurement:
    """Raises CannotCheck unless enough was compared for a pass to mean something."""
    both = {"baseline": found.sides.baseline.calls, "target": found.calls}
    for side, calls in both.items():
        if len(calls) == 1 and _has_hidden_layers(calls[0]) and not policy.only_outputs:
            raise CannotCheck(say("engine.no_layer_captured", side=side))
    if found.faults:
        return found
    if found.having("inherited"):
        raise CannotCheck(say("engine.ignored_layer_differs"))
    has_own_entry = found.sides.isolates or found.calls[0].outputs or found.calls[0].effects
    has_values = any(b.state != "ignored" and 0 not in b.match.shape for b in found.finals)
    if not (has_values or found.outputs.texts or found.mismatches):
        if not has_own_entry:
            raise CannotCheck(say("engine.no_common_layer"))
        names = ([n or say("engine.a_tensor") for n in calls[0].outputs] for calls in both.values())
        expected, actual = (listed(each) or say("engine.no_tensor") for each in names)
        raise CannotCheck(say("engine.no_common_output", expected=expected, actual=actual))
    if not has_own_entry:
        _require_whole_dump(found)
    return found


def _require_whole_dump(found: Measurement) -> None:
    """Without the model's own output, nothing else would show that a dump was cut short."""
    paired = (call for call in found.paired_baseline_calls if call.parent)
    last = max((each.position for call in paired for each in call.walk()), default=0)
    for call in found.sides.baseline.calls[last + 1 :]:
        if call.module.weights:
            raise CannotCheck(say("engine.target_ends_early", path=call.module.path))


def _has_hidden_layers(root: Call) -> bool:
    """A framework's own layer may use a child's weights without calling it."""
    if root.maps_layers:
        return False
    return bool(root.module.children) and not root.module.builtin
