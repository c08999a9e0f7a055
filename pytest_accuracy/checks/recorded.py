"""`accuracy.compare` when it writes a recording, or has one for its baseline."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fnmatch import filter as matching

from pytest_accuracy.checks import record
from pytest_accuracy.checks.context import Args, Context, Kwargs, for_side
from pytest_accuracy.diagnosis import changes, free_runs
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns
from pytest_accuracy.measuring.recorded import RecordedBaseline
from pytest_accuracy.measuring.sides import Sides, paired
from pytest_accuracy.measuring.walk import Capture
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.links import Links
from pytest_accuracy.recordings.forward import Forward, Run
from pytest_accuracy.recordings.inputs import Inputs
from pytest_accuracy.recordings.shelf import Entry
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.settings import Settings, pick

Judge = Callable[[Sides], Comparison]
COMPACT_GIVES_UP = (
    "Isolating each layer, and every experiment: a compact recording holds only summaries of the "
    "tensors. A full recording would serve too."
)


def compare(context: Context, args: Args, kwargs: Kwargs, judge: Judge) -> Comparison:
    entry = context.shelf.take("compare")
    if context.shelf.is_recording:
        return _record(context, entry, args, kwargs, judge)
    recording = entry.load(Forward)
    with decoding(entry.path):
        inputs = Inputs.restore(recording.content.inputs, recording.values)
    content, settings = recording.content, context.settings
    require_same_settings(entry, settings, content.dtype, content.random_weights)
    if reason := record.inputs_of(args, kwargs).change_from(inputs):
        raise entry.stale(reason)
    target = context.model("target")
    with context.placed(target):
        args, kwargs = for_side((args, kwargs), "target")
        return _Trial(entry, recording, target, settings).run(args, kwargs, judge)


def require_same_settings(
    entry: Entry, settings: Settings, dtype: str | None, random_weights: bool
) -> None:
    if (asked := pick(settings.dtype, "baseline")) != dtype:
        raise entry.stale(f"it was made with dtype={dtype!r}, and the test has {asked!r}")
    if random_weights != (settings.weights == "random"):
        made = "with" if random_weights else "without"
        raise entry.stale(f"it was made {made} weights='random'")


def _record(context: Context, entry: Entry, args: Args, kwargs: Kwargs, judge: Judge) -> Comparison:
    with context.baseline() as model:
        recording, use = record.forward(context, entry, model, args, kwargs)
    if context.can_run_target():
        with context.sides(args, kwargs) as sides:
            result = judge(sides)
    else:
        with context.baseline() as model:
            trial = _Trial(entry, recording, model, for_baseline_alone(context.settings, model))
            args, kwargs = for_side((args, kwargs), "baseline")
            result = trial.run(args, kwargs, judge)
        result.headline = f"The baseline against its new recording: {result.headline}"
    result.recording = use
    return result


def for_baseline_alone(settings: Settings, model: Model) -> Settings:
    """Without what speaks of the target."""
    paths = [module.path for module in model.structure.modules[1:]]
    ignore = [pattern for pattern in settings.ignore if matching(paths, pattern)]
    return replace(settings, weights="check", mapping={}, ignore=ignore)


@dataclass
class _Trial:
    entry: Entry
    recording: Recording[Forward]
    target: Model
    settings: Settings

    def __post_init__(self) -> None:
        self.baseline = RecordedBaseline(self.recording, self.settings.root)
        self.store = Store(self.settings.memory_mb)

    def run(self, args: Args, kwargs: Kwargs, judge: Judge) -> Comparison:
        if self.recording.manifest.form == "compact":
            return self._run_freely(args, kwargs)
        with paired(self.baseline, self.target, args, kwargs, self.settings, self.store) as sides:
            return self._with_history(judge(sides), sides.links)

    def _run_freely(self, args: Args, kwargs: Kwargs) -> Comparison:
        if self.settings.weights != "check":
            raise CannotCheck(record.NO_WEIGHTS.format(self.settings.weights))
        self.settings.progress("free run of the target")
        capture = Capture(self.target, self.store)
        capture.first(args, kwargs)
        environment = self.target.environment(capture.calls[0].inputs.values())
        run = Run(self.target.structure, capture.calls, environment)
        runs = FreeRuns(self.baseline.run, run, self.settings)
        self.baseline.needed_live(COMPACT_GIVES_UP)
        return self._with_history(free_runs.conclude(runs), runs.links)

    def _with_history(self, result: Comparison, links: Links) -> Comparison:
        use = result.recording = self.entry.use("compared", self.recording.manifest.form)
        use.needed_live = self.baseline.left_out()
        before, now = self.baseline.structure, self.target.structure
        if result.verdict == "fail" and before.framework == now.framework:
            theirs, ours = ({m.path: m for m in each.modules} for each in (before, now))
            pairs = {
                ours[row.target_module]: theirs[row.module]
                for row in result.layers
                if row.module is not None and row.target_module is not None
            }
            use.changes += changes.of_model(before, now, pairs, links)
        if result.baseline and result.target:
            use.changes += changes.of_environment(result.baseline, result.target)
        files, sources = Files(self.settings.root), self.recording.content.sources
        use.changes += changes.of_sources(sources, files.digests(map(files.path, sources)))
        return result
