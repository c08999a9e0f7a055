"""Runs right torch models on the stand-in Ascend card against the host, as a new user would.

Each is checked with no settings, and again with the `accept` that its causes advise. Without
arguments these are the zoo's baselines. Arguments name transformers models of examples/library.
"""

import importlib
import sys
from functools import partial
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "tests/devices/stand_in")]

from pytest_accuracy import Accuracy, AccuracyError, Pair  # noqa: E402
from pytest_accuracy.checks.context import Context  # noqa: E402
from pytest_accuracy.results.causes import largest_entries  # noqa: E402
from pytest_accuracy.settings import Settings  # noqa: E402


def portable(build):
    """The zoo's models make some tensors without naming a device."""
    model = build()

    class Portable(type(model)):
        def forward(self, *args, **kwargs):
            with next(self.parameters()).device:
                return super().forward(*args, **kwargs)

    model.__class__ = Portable
    return model


def zoo():
    for path in sorted(ROOT.glob("benchmarks/zoo/*/baseline.py")):
        name = path.parent.name
        model = importlib.import_module(f"benchmarks.zoo.{name}.baseline")
        compare = partial(Accuracy.compare, **model.inputs())
        settings = {"baseline": partial(portable, model.build)}
        yield name, compare, settings
        if name in ("convnet", "encoder"):  # The others cannot run in bfloat16 on the host either.
            yield f"{name} bfloat16", compare, settings | {"dtype": Pair(None, "bfloat16")}
        if hasattr(model, "step"):
            recipe = {"batches": model.batches, "optimizer": model.optimizer, "step": model.step}
            yield f"{name} train", partial(Accuracy.train, **recipe), settings


def library(names):
    from examples.library.models import transformers

    table = yaml.safe_load((ROOT / "examples/library/table.yaml").read_text())["transformers"]
    for name in names:
        case = transformers(name, table[name])
        yield name, partial(Accuracy.compare, **case.inputs), {"baseline": case.baseline}


def result_of(check, settings):
    try:
        return check(Accuracy._within(Context(Settings(target_runtime="torch_npu", **settings))))
    except AccuracyError as error:
        return error.result


def main(names):
    passed = total = 0
    for name, check, settings in library(names) if names else zoo():
        first = last = result_of(check, settings)
        causes = [each for each in first.root_causes if each.status != "refuted"]
        if accept := largest_entries(each.accept for each in causes):
            last = result_of(check, settings | {"accept": accept})
        found = ", ".join(
            sorted({f"{each.status} {each.operator or each.kind}" for each in causes})
        )
        print(
            f"{name:28} {first.verdict:6} {found:36} then {last.verdict} {accept or ''}", flush=True
        )
        if last.verdict != "pass":
            print("   ", last.headline, *(each.summary for each in last.root_causes), sep="\n    ")
        passed, total = passed + (last.verdict == "pass"), total + 1
    print(f"{passed} of {total} pass as they are, or with the advice.")


if __name__ == "__main__":
    main(sys.argv[1:])
