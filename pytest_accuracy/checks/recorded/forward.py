"""`accuracy.compare` when it writes a recording, or has one for its baseline."""

from __future__ import annotations

from pytest_accuracy.checks.context import Args, Context, Kwargs, for_side
from pytest_accuracy.checks.layerwise.judging import judge
from pytest_accuracy.checks.recorded import record
from pytest_accuracy.checks.recorded.history import is_own_past, require_current, since
from pytest_accuracy.diagnosis.stored import free_runs
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns
from pytest_accuracy.measuring.recorded import RecordedBaseline
from pytest_accuracy.measuring.sides import paired
from pytest_accuracy.measuring.walk import Capture
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.recordings.forward import Forward, Run
from pytest_accuracy.recordings.shelf import Entry
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.settings import Settings

COMPACT_GIVES_UP = (
    "Isolating each layer, and every experiment: a compact recording holds only summaries of the "
    "tensors. A full recording would serve too."
)


def compare(context: Context, args: Args, kwargs: Kwargs) -> Comparison:
    entry, settings = context.shelf.take("compare"), context.settings
    if context.shelf.is_recording:
        return _record(context, entry, args, kwargs)
    recording = entry.load(Forward)
    require_current(context, entry, recording, recording.content, record.inputs_of(args, kwargs))
    baseline, target = RecordedBaseline(recording, settings.root), context.model("target")
    if is_own_past(context, recording.content):
        baseline.files.clear()
    with context.placed(target):
        result = _against(baseline, target, (args, kwargs), settings)
        use = result.recording = entry.use("compared", recording.manifest.form)
        use.needed_live = baseline.left_out()
        sides = baseline.structure, target.structure
        use.changes = since(recording.content, *sides, result, settings)
    return result


def _record(context: Context, entry: Entry, args: Args, kwargs: Kwargs) -> Comparison:
    with context.baseline() as model:
        recording, use = record.forward(context, entry, model, args, kwargs)
    if context.can_run_target():
        with context.sides(args, kwargs) as sides:
            result = judge(sides)
    else:
        with context.baseline() as model:
            settings = record.for_baseline_alone(context.settings, model)
            baseline = RecordedBaseline(recording, settings.root)
            result = _against(baseline, model, (args, kwargs), settings)
        result.headline = f"{record.AGAINST_ITSELF}: {result.headline}"
    result.recording = use
    return result


def _against(
    baseline: RecordedBaseline,
    model: Model,
    inputs: tuple[Args, Kwargs],
    settings: Settings,
) -> Comparison:
    store, (args, kwargs) = Store(settings.memory_mb), for_side(inputs, model.side)
    if baseline.recording.manifest.form == "full":
        with paired(baseline, model, args, kwargs, settings, store) as sides:
            return judge(sides)
    if settings.weights != "check":
        raise CannotCheck(record.NO_WEIGHTS.format(settings.weights))
    settings.progress(f"free run of the {model.side}")
    capture = Capture(model, store)
    capture.first(args, kwargs)
    run = Run(model.structure, capture.calls, model.environment(capture.calls[0].inputs.values()))
    baseline.needed_live(COMPACT_GIVES_UP)
    return free_runs.conclude(FreeRuns(baseline.run, run, settings))
