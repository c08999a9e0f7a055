"""Judges the decoded prompts stage by stage: ids, logits under teacher forcing, caches, tokens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_accuracy.checks.around_models import adopt, compare_layers, set_causes
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.generation.cache_causes import cache_causes
from pytest_accuracy.checks.generation.causes import (
    as_values,
    other_ids,
    other_sampling,
    other_tokens,
    setting_differences,
)
from pytest_accuracy.checks.generation.loop_code import LoopCode
from pytest_accuracy.checks.generation.prompt_run import Baseline, PromptRun, worst
from pytest_accuracy.checks.generation.prompts import Vocabulary
from pytest_accuracy.checks.recorded_passes import RecordedPasses
from pytest_accuracy.engine.conclude import conclude, suspected, with_count
from pytest_accuracy.engine.lab import Lab, diagnose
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
from pytest_accuracy.runtimes.decoding.decoder import Decoder


@dataclass
class Judge:
    runs: Sequence[PromptRun]
    decoders: tuple[Baseline, Decoder]
    vocabularies: tuple[Vocabulary, Vocabulary]
    context: Context
    recorded: RecordedPasses | None = None
    """A recorded baseline's uncached pass for each prompt."""

    def judge(self) -> Generation:
        differences = setting_differences(*self.decoders)
        result = Generation(
            verdict="pass",
            continuations=[run.shown for run in self.runs],
            settings=as_values(differences),
        )
        layerwise = self._teacher_forcing(result)
        logits_agree = result.comparison is None or result.comparison.verdict == "pass"
        limit = self._cache_limit(logits_agree)
        wrong_step = self._wrong_cached_step(result, limit)
        models_agree = logits_agree and not wrong_step
        has_fault = self._tokens_differ(limit, models_agree, bool(differences))
        sampling = other_sampling(*self.decoders)
        has_other_ids = any(run.prompt != run.target_prompt for run in self.runs)
        if models_agree and not (has_other_ids or has_fault or sampling):
            self._pass(result)
            return result

        def explain(lab: Lab) -> None:
            loop = LoopCode(lab, self.runs, self.decoders, self.vocabularies, limit)
            causes = list(layerwise) if result.accepted else loop.confirmed(layerwise, False)
            with lab.contained():
                ids = other_ids(lab, self.runs, self.decoders, self.vocabularies, limit)
                causes = conclude(ids) + causes
            with lab.contained():
                if wrong_step:
                    causes += cache_causes(
                        lab, result, self.context, loop, *wrong_step, logits_agree
                    )
            with lab.catching():
                if has_fault:
                    causes += conclude(other_tokens(loop, models_agree))
            if not any(cause.kind == "decoding_setting" for cause in causes):
                causes += suspected("decode", sampling)
            set_causes(result, causes)

        set_causes(result, layerwise)
        self._fail(result)
        diagnose(result, self.context.settings, explain, sum(run.seconds for run in self.runs))
        self._fail(result)  # The headline counts the causes.
        return result

    def _teacher_forcing(self, result: Generation) -> list[RootCause]:
        """Compares layer by layer, on the prompt whose logits differ most."""
        if all(run.is_bit_exact for run in self.runs):
            return []
        index, run = max(enumerate(self.runs), key=lambda each: each[1].forced_error)
        target = self.decoders[1].forcing(run.prompt, run.tokens)
        if live := self.decoders[0].live:
            baseline = live.forcing(run.prompt, run.tokens)
            result.comparison = compare_layers(self.context, baseline, target, returns_logits=True)
        else:
            assert self.recorded is not None
            result.comparison = self.recorded.compare(index, target, returns_logits=True)
        return adopt(result, result.comparison)

    def _cache_limit(self, logits_agree: bool) -> float:
        dtypes = (side.structure.main_dtype() or "float32" for side in self.decoders)
        least = LEAST_CACHE_LIMIT.get(least_precise(*dtypes), LEAST_CACHE_LIMIT["float32"])
        rounding = max(run.forced_error for run in self.runs) if logits_agree else 0.0
        return max(least, TIMES_THE_FORCED_ERROR * rounding)

    def _wrong_cached_step(self, result: Generation, limit: float) -> tuple[PromptRun, int] | None:
        own = max(worst(run.shown.baseline_cache_errors) for run in self.runs)
        if own > limit:
            result.warnings.append(say("generation.baseline_cache_is_off", error=figure(own)))
        if not any(run.shown.target_cache_errors for run in self.runs):
            result.warnings.append(say("generation.steps_unseen"))
        result.cache_limit = allowed = max(limit, TIMES_THE_BASELINES_OWN * own)
        wrong = [
            (number, prompt)
            for prompt, run in enumerate(self.runs)
            for number, error in enumerate(run.shown.target_cache_errors)
            if worst([error]) > allowed
        ]
        if not wrong:
            return None
        number, prompt = min(wrong)
        return self.runs[prompt], number

    def _tokens_differ(self, limit: float, models_agree: bool, settings_differ: bool) -> bool:
        """Marks the near-ties, and says whether any other token differs."""
        faults = []
        for run in self.runs:
            if (fork := run.fork) is None:
                continue
            is_close = _is_near_tie(fork) and run.fork_error <= limit
            if models_agree and is_close and self.context.settings.tolerance != "exact":
                fork.kind = "near_tie"
            else:
                faults.append((run, fork))
        if faults and models_agree and not settings_differ:
            run, fork = faults[0]
            if (own := worst(run.shown.baseline_cache_errors[: fork.step + 1])) > limit:
                raise CannotCheck(
                    say("generation.baseline_cache_diverges", step=fork.step, error=figure(own))
                )
        return bool(faults)

    def _fail(self, result: Generation) -> None:
        forks = [each.fork for each in result.continuations if each.fork]
        prompts = count(len(self.runs), "prompt")
        said = say("generation.text_is_same", prompts=prompts)
        if forks:
            said = say("generation.text_differs", differing=len(forks), prompts=prompts)
        result.verdict, result.headline = "fail", with_count(result, said, "common.semicolon")
        evidence = [fork.describe() for fork in forks[:5]] or [said]
        result.symptoms = result.symptoms or [Symptom(kind="wrong_output", evidence=evidence)]

    def _pass(self, result: Generation) -> None:
        forks = [each.fork for each in result.continuations if each.fork]
        prompts = count(len(self.runs), "prompt")
        tokens = count(sum(len(run.tokens) for run in self.runs), "token")
        result.headline = say("generation.prompts_agree", tokens=tokens, prompts=prompts)
        if forks:
            agreeing = sum(run.fork.step if run.fork else len(run.tokens) for run in self.runs)
            result.headline = say(
                "pages.diverges_at_tie",
                differing=len(forks),
                prompts=prompts,
                agreeing=agreeing,
                tokens=tokens,
            )
        if self.decoders[1].max_new_tokens > 1 and all(len(run.tokens) == 1 for run in self.runs):
            result.warnings.append(say("generation.ends_at_once"))
        result.warnings += [
            say("generation.within_rounding", description=fork.describe()) for fork in forks[:5]
        ]
        result.notes += [
            say(
                "generation.setting_without_effect",
                name=v.name,
                target=v.target,
                baseline=v.baseline,
            )
            for v in result.settings
        ]
        if any(side.settings().get("do_sample") for side in self.decoders):
            result.notes.append(say("generation.sampling_off"))


def _is_near_tie(fork: Fork) -> bool:
    # There is no lead over a token that the baseline's vocabulary lacks.
    return fork.lead is not None and abs(fork.lead) <= NEAR_TIE * (fork.noise or 0)
