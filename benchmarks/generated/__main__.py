"""Counts the plugin's wrong verdicts on generated pairs of models, and exits with 1 if any."""

from __future__ import annotations

import argparse
import difflib
import gc
import os
import sys
import time
from collections import Counter
from dataclasses import replace

import mindspore

from benchmarks.generated.other_checks import CHECKS, verdict
from benchmarks.generated.programs import SIDES, Program, draw
from benchmarks.generated.score import FINDINGS, Outcome, score, shrink
from benchmarks.generated.source import module_source


def summary(program: Program) -> str:
    """One line, with all that differs from the simplest program."""
    plain = vars(Program(program.seed, program.blocks))
    parts = [f"{name}={value}" for name, value in vars(program).items() if value != plain[name]]
    for block in program.blocks:
        edits = [*block.features, *(f"baseline:{name}" for name in block.baseline_rewrites)]
        edits += [f"target:{name}" for name in block.target_rewrites]
        edits += [f"FAULT:{name}" for name in block.faults]
        parts.append(f"{block.kind}({' '.join(edits)})")
    return " ".join(parts)


def show(outcome: Outcome) -> None:
    program = outcome.program
    baseline, target = (module_source(program, side, program.framework(side)) for side in SIDES)
    print(f"# {summary(program)}\n# {program}\n# The baseline:\n{baseline}")
    if program.baseline_framework == program.target_framework:
        lines = baseline.splitlines(keepends=True), target.splitlines(keepends=True)
        print("# The target's changes:\n" + "".join(difflib.unified_diff(*lines, *SIDES)))
    else:
        print(f"# The target:\n{target}")
    print(f"Truth: {outcome.truth}. Verdict: {outcome.judgement.verdict}.")
    print(outcome.judgement.text, end="\n\n", flush=True)


def run(programs: list[Program], shrinks: bool) -> int:
    verdicts, findings, advice, seconds = Counter(), Counter(), Counter(), 0.0
    for program in programs:
        started = time.perf_counter()
        outcome = score(program)
        advice.update(filter(None, [outcome.advice]))
        seconds += time.perf_counter() - started
        verdicts[outcome.truth, outcome.judgement.verdict] += 1
        if outcome.finding:
            findings[outcome.finding] += 1
            print(f"seed {program.seed}: {outcome.finding}: {summary(outcome.program)}", flush=True)
            if shrinks:
                show(shrink(outcome))
    print(f"\n{len(programs)} pairs, {seconds / len(programs):.2f} s each")
    for truth in sorted({truth for truth, _ in verdicts}):
        row = {verdict: count for (t, verdict), count in sorted(verdicts.items()) if t == truth}
        details = ", ".join(f"{count} {verdict}" for verdict, count in row.items())
        print(f"{sum(row.values()):6} {truth} ({details})")
    print("diagnosed:", ", ".join(f"{count} {what}" for what, count in advice.most_common()))
    print(", ".join(f"{finding}: {findings[finding]}" for finding in FINDINGS))
    return int(bool(findings))


def run_on_right_pairs(programs: list[Program], check: str) -> int:
    """Any verdict but a pass is a false alarm."""
    verdicts = Counter()
    for program in (each for each in programs if not each.faults):
        judgement = verdict(program, check)
        verdicts[judgement.verdict] += 1
        if judgement.verdict not in ("pass", "not judged"):
            print(f"seed {program.seed}: {summary(program)}\n{judgement.text}", flush=True)
    print(", ".join(f"{count} {name}" for name, count in verdicts.most_common()))
    return int(bool(verdicts.keys() - {"pass", "not judged"}))


def seed_range(text: str) -> range:
    first, end = map(int, text.split(":"))
    if not 0 <= first < end:
        raise ValueError(text)
    return range(first, end)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.generated", description=__doc__)
    parser.add_argument("--seeds", type=seed_range, default="0:2000", metavar="FIRST:END")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one pair and its verdict")
    parser.add_argument("--no-shrink", action="store_true", help="leave findings as they are drawn")
    parser.add_argument("--edits", action="store_true", help="only faulty pairs, each diagnosed")
    parser.add_argument("--check", choices=CHECKS, help="only right pairs, with this check instead")
    options = parser.parse_args()
    os.environ["PYTEST_ACCURACY_RAISE_BUGS"] = "1"
    # MindSpore's threads spin between tiny operations, which makes them many times slower.
    mindspore.runtime.launch_blocking()
    # Each of the plugin's collections would walk all that the two frameworks have imported.
    gc.freeze()
    programs = list(map(draw, options.seeds if options.show is None else [options.show]))
    if options.check:
        return run_on_right_pairs(programs, options.check)
    if options.edits:
        programs = [replace(program, diagnosed=True) for program in programs if program.faults]
    if options.show is None:
        return run(programs, not options.no_shrink)
    outcome = score(programs[0])
    show(shrink(outcome) if outcome.finding and not options.no_shrink else outcome)
    return int(bool(outcome.finding))


if __name__ == "__main__":
    sys.exit(main())
