"""Judges the trials stage by stage: ids, logits under teacher forcing, caches, choices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_accuracy.checks.around_models import adopt, compare_layers, set_causes
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.generation import choices
from pytest_accuracy.checks.generation.cache import WrongStep
from pytest_accuracy.checks.generation.prompts import Vocabulary
from pytest_accuracy.checks.generation.trial import Trial, worst
from pytest_accuracy.engine.conclude import conclude, suspected, with_count
from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import least_precise
from pytest_accuracy.numerics.thresholds import (
    LEAST_CACHE_LIMIT,
    NEAR_TIE,
    TIMES_THE_BASELINES_OWN,
    TIMES_THE_FORCED_ERROR,
)
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.generation import Fork, Generation
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.runtimes.decoding.decoder import Decoder, shape_of_tokens
from pytest_accuracy.runtimes.decoding.steps import Step


@dataclass
class Judge:
    trials: Sequence[Trial]
    decoders: tuple[Decoder, Decoder]
    vocabularies: tuple[Vocabulary, Vocabulary]
    context: Context

    def judge(self) -> Generation:
        differences = choices.setting_differences(*self.decoders)
        result = Generation(
            verdict="pass",
            continuations=[trial.shown for trial in self.trials],
            settings=choices.as_values(differences),
        )
        layerwise = self._teacher_forcing(result)
        logits_agree = result.comparison is None or result.comparison.verdict == "pass"
        result.cache_limit = limit = self._cache_limit(logits_agree)
        wrong_step = self._wrong_cached_step(result, limit)
        models_agree = logits_agree and not wrong_step
        forks = self._forks(limit, models_agree, bool(differences))
        sampling = choices.other_sampling(*self.decoders)
        has_other_ids = any(trial.prompt != trial.target_prompt for trial in self.trials)
        if models_agree and not (has_other_ids or forks or sampling):
            self._pass(result)
            return result

        def explain(lab: Lab) -> None:
            with lab.contained():
                layerwise[:0] = conclude(
                    choices.other_ids(lab, self.trials, self.decoders, self.vocabularies, limit)
                )
            causes = list(layerwise)
            with lab.contained():
                causes += (
                    self._cache_causes(lab, result, *wrong_step, logits_agree) if wrong_step else []
                )
            for trial, fork in forks[:1]:
                settings = conclude(choices.other_settings(lab, trial, *self.decoders))
                causes += settings or suspected(
                    "decode", [choices.other_choice(trial, fork)] * models_agree
                )
            if not any(cause.kind == "decoding_setting" for cause in causes):
                causes += suspected("decode", sampling)
            set_causes(result, causes)

        set_causes(result, layerwise)
        self._fail(result)
        diagnose(
            result, self.context.settings, explain, sum(trial.seconds for trial in self.trials)
        )
        self._fail(result)
        return result

    def _teacher_forcing(self, result: Generation) -> list[RootCause]:
        """The layer-wise comparison is the judge, on the prompt whose logits differ most."""
        if all(trial.is_bit_exact for trial in self.trials):
            return []
        trial = max(self.trials, key=lambda each: each.forced_error)
        inputs = (side.forcing(trial.prompt, trial.tokens) for side in self.decoders)
        result.comparison = compare_layers(self.context, *inputs)
        return adopt(result, result.comparison)

    def _cache_limit(self, logits_agree: bool) -> float:
        dtypes = (side.model.structure.main_dtype() or "float32" for side in self.decoders)
        least = LEAST_CACHE_LIMIT.get(least_precise(*dtypes), LEAST_CACHE_LIMIT["float32"])
        rounding = max(trial.forced_error for trial in self.trials) if logits_agree else 0.0
        return max(least, TIMES_THE_FORCED_ERROR * rounding)

    def _wrong_cached_step(self, result: Generation, limit: float) -> tuple[Trial, int] | None:
        own = max(worst(trial.shown.baseline_cache_errors) for trial in self.trials)
        if own > limit:
            result.notes.append(say("generation.baseline_cache_is_off", own=figure(own)))
        if not any(trial.shown.target_cache_errors for trial in self.trials):
            result.notes.append(say("generation.steps_unseen"))
        wrong = [
            (number, prompt)
            for prompt, trial in enumerate(self.trials)
            for number, error in enumerate(trial.shown.target_cache_errors)
            if worst([error]) > max(limit, TIMES_THE_BASELINES_OWN * own)
        ]
        if not wrong:
            return None
        number, prompt = min(wrong)
        return self.trials[prompt], number

    def _forks(
        self, limit: float, models_agree: bool, settings_differ: bool
    ) -> list[tuple[Trial, Fork]]:
        """Those that are no near-tie."""
        faults = []
        for trial in self.trials:
            if (fork := trial.fork) is None:
                continue
            is_close = _is_near_tie(fork) and trial.fork_error <= limit
            if models_agree and is_close and self.context.settings.tolerance != "exact":
                fork.kind = "near_tie"
            else:
                faults.append((trial, fork))
        if faults and models_agree and not settings_differ:
            trial, fork = faults[0]
            if (own := worst(trial.shown.baseline_cache_errors[: fork.step + 1])) > limit:
                raise CannotCheck(
                    say("generation.baseline_cache_diverges", step=fork.step, own=figure(own))
                )
        return faults

    def _cache_causes(
        self, lab: Lab, result: Generation, trial: Trial, number: int, logits_agree: bool
    ) -> list[RootCause]:
        lab.require_time()
        (baseline, target), limit = self.decoders, result.cache_limit or 0.0
        if (step := Step.of(target, trial.prompt, number)) is None:
            result.notes.append(say("generation.target_unrepeatable"))
            return []
        gap = Gap("", worst([trial.shown.target_cache_errors[number]]), limit)
        fault = WrongStep(
            lab=lab,
            stage="decode",
            gap=gap,
            subject=say("generation.that_step"),
            seconds=trial.seconds,
            step=step,
            trial=trial,
        )
        same_so_far = trial.tokens[:number] == trial.target_tokens[:number]
        expected = Step.of(baseline, trial.prompt, number) if same_so_far else None
        # Without agreement, a wrong mask or the like makes the two passes differ as well.
        if (found := prove(fault, guesses=fault.wrong_arguments(expected))) or not logits_agree:
            return conclude(found)
        if expected and _are_comparable(expected, step, limit):
            comparison = compare_layers(self.context, expected.call, step.call)
            # The caches that go in and come out differ because of the fault, and are not its cause.
            proven = (each for each in comparison.root_causes if each.status == "validated")
            comparison.root_causes = [each for each in proven if each.stage != "input"]
            if comparison.root_causes:
                result.comparison = comparison
                return adopt(result, comparison)
        return conclude([Finding(fault.wrong_layer(), fault)])

    def _fail(self, result: Generation) -> None:
        forks = [each.fork for each in result.continuations if each.fork]
        prompts = count(len(self.trials), "prompt")
        parted = say("generation.text_differs", fork_count=len(forks), prompts=prompts)
        said = parted if forks else say("generation.text_is_same", prompts=prompts)
        result.verdict, result.headline = "fail", with_count(result, said, "; ")
        evidence = [fork.describe() for fork in forks[:5]] or [said]
        result.symptoms = result.symptoms or [Symptom(kind="wrong_output", evidence=evidence)]

    def _pass(self, result: Generation) -> None:
        forks = [each.fork for each in result.continuations if each.fork]
        prompts = count(len(self.trials), "prompt")
        tokens = count(sum(len(trial.tokens) for trial in self.trials), "token")
        ties = say("generation.but_for", near_ties=count(len(forks), "near-tie")) if forks else ""
        result.headline = say("generation.prompts_agree", tokens=tokens, prompts=prompts, ties=ties)
        result.notes += [
            say("generation.within_rounding", description=fork.describe()) for fork in forks[:5]
        ]
        result.notes += [
            say(
                "generation.setting_without_effect",
                name=each.name,
                target=each.target,
                baseline=each.baseline,
            )
            for each in result.settings
        ]
        if any(side.settings().get("do_sample") for side in self.decoders):
            result.notes.append(say("generation.sampling_off"))


def _are_comparable(baseline: Step, target: Step, limit: float) -> bool:
    """Two models, each fed as many tokens: a baseline with no cache is fed them all."""
    steps = (baseline, target)
    return (
        not baseline.decoder.model.is_same_object(target.decoder.model)
        and len({shape_of_tokens(step.call.args, step.call.kwargs) for step in steps}) == 1
        and all(step.runs_alone(limit) for step in steps)
    )


def _is_near_tie(fork: Fork) -> bool:
    # There is no lead over a token that the baseline's vocabulary lacks.
    return (
        fork.lead is not None and fork.noise is not None and abs(fork.lead) <= NEAR_TIE * fork.noise
    )
