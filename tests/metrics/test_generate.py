import functools

import numpy as np
import pytest
import torch

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.engine.lab import RAISE_BUGS
from pytest_accuracy.runtimes.decoding import decoder
from tests.metrics import port
from tests.metrics.models import LanguageModel, cached_loop, line_of, loop_without_start
from tests.metrics.outcomes import outcome, refusal

PROMPTS = [[1, 5, 9, 2], [1, 7, 7, 30, 4]]


def generate_with(target=LanguageModel, baseline=LanguageModel, **keywords):
    generate = Accuracy(baseline=baseline, target=target, **keywords).generate
    return functools.partial(generate, max_new_tokens=8)


def test_a_right_cache_agrees_with_a_baseline_that_has_none():
    result = generate_with()(PROMPTS, decode=Pair(None, cached_loop))
    assert result.headline == "16 tokens of 2 prompts agree"
    errors = result.continuations[0].target_cache_errors
    assert len(errors) == 8
    assert 0 < max(errors) < 1e-5


def ported(target, loop=None):
    generate = generate_with(target, weights="copy")
    return outcome(generate, np.array(PROMPTS[1]), decode=Pair(cached_loop, loop), max_new_tokens=5)


@pytest.mark.parametrize("how", [(port.Port, port.loop), (port.PortThatKeepsItsCache,)])
def test_a_right_cache_in_mindspore_agrees(how):
    result = ported(*how)
    assert result.headline == "5 tokens of 1 prompt agree"
    assert len(result.continuations[0].target_cache_errors) == 5


@pytest.mark.parametrize(
    ("how", "words", "mark"),
    [
        ((port.Port, functools.partial(port.loop, stride=0)), "start=5 where 6", "stuck start"),
        ((lambda: port.PortThatKeepsItsCache(lag=1),), "start=4 where 5", "lagging start"),
    ],
)
def test_a_wrong_position_in_mindspore_is_located_at_its_line(how, words, mark):
    (cause,) = ported(*how).root_causes
    assert (cause.standing, cause.kind) == ("located", "cache_position")
    assert words in cause.summary
    assert cause.source.endswith(line_of(mark, port.__file__))


@pytest.mark.parametrize(
    ("model", "loop", "status"),
    [(port.Port, port.loop, "validated"), (port.PortThatKeepsItsCache, None, "suspected")],
)
def test_a_cache_that_forgets_in_mindspore_is_one_cause(model, loop, status):
    (cause,) = ported(lambda: model(remembers=6), loop).root_causes
    assert (cause.status, cause.modules) == (status, ["attention"])


def test_a_doubled_bos_is_found_before_the_model():
    def encode(text):
        return [1, *(ord(letter) % 40 for letter in text)]

    tokenizer = Pair(encode, lambda text: [1, *encode(text)])
    (cause,) = outcome(generate_with(), "hello", tokenizer=tokenizer).root_causes
    assert (cause.standing, cause.stage) == ("located", "input")
    assert cause.summary == "The target's prompt doubles its first token, 1."


def test_another_chat_template_is_quoted():
    class Tokenizer:
        def __init__(self, chat_template):
            self.chat_template = chat_template

        def apply_chat_template(self, messages, add_generation_prompt):
            text = self.chat_template.format(messages[0]["content"])
            return [ord(letter) - 96 for letter in text]

        def decode(self, ids):
            return "".join(chr(96 + token) for token in ids)

    tokenizer = Pair(Tokenizer("user{}bot"), Tokenizer("user{}"))
    result = outcome(generate_with(), [{"role": "user", "content": "hi"}], tokenizer=tokenizer)
    summary = result.root_causes[0].summary
    assert "has nothing where the baseline has 'bot' (2 15 20)" in summary
    assert "differ in chat_template" in summary


def test_a_forgotten_cache_position_is_located_at_its_line():
    result = outcome(generate_with(), PROMPTS, decode=Pair(cached_loop, loop_without_start))
    (cause,) = result.root_causes
    assert (cause.standing, cause.kind) == ("located", "cache_position")
    assert "token 1 passes start=0 where 4 is right" in cause.summary
    assert cause.source.endswith(line_of("no start"))
    assert result.continuations[0].fork.kind == "fault"


def test_a_wrong_cache_in_the_baseline_is_not_blamed_on_the_target():
    decode = Pair(loop_without_start, cached_loop)
    assert "baseline's cached logits" in refusal(generate_with(), PROMPTS, decode=decode)


@pytest.mark.parametrize("baseline_loop", [None, cached_loop])
def test_a_cache_that_forgets_is_placed_in_its_module(baseline_loop):
    generate = generate_with(lambda: LanguageModel(remembers=6))
    result = outcome(generate, PROMPTS, decode=Pair(baseline_loop, cached_loop))
    assert result.verdict == "fail"
    assert result.root_causes[0].modules == ["attention"]


def test_a_fault_in_a_layer_goes_to_the_layer_wise_diagnosis_though_the_text_holds():
    result = outcome(generate_with(lambda: LanguageModel(eps=1e-2)), PROMPTS, decode=cached_loop)
    (cause,) = result.root_causes
    assert (cause.status, cause.modules) == ("validated", ["norm"])
    assert result.headline == "1 cause; the text is still the same for 2 prompts"


@pytest.fixture(scope="module")
def third_token():
    return generate_with()(PROMPTS[0]).continuations[0].baseline.ids[2]


@pytest.mark.parametrize("setting", ["banned", "eos_token_id"])
def test_a_setting_is_proven(setting, third_token):
    settings = {setting: Pair(None, third_token)}
    (cause,) = outcome(generate_with(), PROMPTS[0], decode=cached_loop, **settings).root_causes
    assert (cause.status, cause.domain, cause.values[0].name) == ("validated", "config", setting)


def test_a_setting_that_fixes_only_the_first_prompt_is_not_validated(third_token):
    def stops_early_on_the_second(model, ids, max_new_tokens, banned=None):
        length = max_new_tokens - (ids.shape[1] == len(PROMPTS[1]))
        return cached_loop(model, ids, length, banned)

    decode = Pair(cached_loop, stops_early_on_the_second)
    result = outcome(generate_with(), PROMPTS, decode=decode, banned=Pair(None, third_token))
    (cause,) = result.root_causes
    assert (cause.kind, cause.status) == ("decoding_setting", "suspected")


def test_a_setting_may_be_an_array():
    result = generate_with()(PROMPTS[0], decode=cached_loop, banned=np.array([3, 4]))
    assert result.settings == []


def test_a_bug_of_ours_inside_the_loop_is_not_blamed_on_the_model(monkeypatch):
    monkeypatch.delenv(RAISE_BUGS)
    monkeypatch.setattr(decoder, "main_output", None)
    assert "bug in pytest-accuracy" in refusal(generate_with(), PROMPTS, decode=cached_loop)


def test_a_setting_without_effect_is_a_note():
    result = generate_with()(PROMPTS[0], decode=cached_loop, eos_token_id=Pair(None, 99))
    assert result.notes == ["eos_token_id is 99 where the baseline has None, with no effect here."]


def test_a_setting_hidden_in_the_loop_is_suspected(third_token):
    decode = Pair(cached_loop, functools.partial(cached_loop, banned=third_token))
    (cause,) = outcome(generate_with(), PROMPTS[0], decode=decode).root_causes
    assert (cause.status, cause.kind) == ("suspected", "token_choice")


def test_a_near_tie_passes_and_a_larger_lead_does_not(third_token):
    def with_rival(perturb):
        """Token 39 scores as the third token does, plus `perturb`."""
        model = LanguageModel()
        with torch.no_grad():
            model.head.weight[39] = model.head.weight[third_token]
            model.head.bias[39] = model.head.bias[third_token] + perturb
        return model

    def run(perturb):
        generate = generate_with(lambda: with_rival(perturb), lambda: with_rival(-perturb))
        return outcome(generate, PROMPTS[0])

    tie = run(2e-7)
    assert (tie.verdict, tie.continuations[0].fork.kind) == ("pass", "near_tie")
    fault = run(1e-2)
    assert (fault.verdict, fault.continuations[0].fork.kind) == ("fail", "fault")


@pytest.mark.parametrize(
    ("prompts", "options", "words"),
    [
        ("hello", {}, "needs tokenizer="),
        ([], {}, "Give text"),
        ([[0.5]], {}, "token ids"),
        (PROMPTS, {"top_k": 3}, "no generate method"),
        (PROMPTS, {"max_new_tokens": 0}, "whole number"),
        (PROMPTS, {"decode": lambda model, ids, **_: []}, "generated no token"),
        (PROMPTS, {"decode": lambda model, ids, **_: "text"}, "token ids"),
        (Pair(PROMPTS, PROMPTS[:1]), {}, "same number"),
        ([[999]], {}, "baseline crashed"),
    ],
)
def test_misuse_is_an_error(prompts, options, words):
    assert words in refusal(generate_with(), prompts, **options)


class Counter:
    def __init__(self):
        self.seen = torch.zeros(1, dtype=torch.long)

    def add(self, count):
        self.seen += count


class SharesItsCounter(LanguageModel):
    def forward(self, ids, cache=None, counter=None):
        start = counter.seen if counter else 0
        if counter:
            counter.add(ids.shape[1])
        return super().forward(ids, cache, start)


def counting_loop(model, ids, max_new_tokens):
    tokens, cache, counter = [], None, Counter()
    for _ in range(max_new_tokens):
        logits, cache = model(ids, cache, counter)
        ids = logits[:, -1:].argmax(-1)
        tokens.append(int(ids))
    return tokens


def test_an_edit_that_mends_only_the_first_step_is_passed_over():
    generate = generate_with(SharesItsCounter)
    (cause,) = outcome(generate, PROMPTS, decode=Pair(None, counting_loop)).root_causes
    assert (cause.status, cause.fix.edits[0].new) == ("validated", "counter.seen.clone()")


def penalising(model, ids, max_new_tokens):
    for _ in range(max_new_tokens):
        scores = model(ids)[0][0, -1]
        scores = scores - 0.5 * torch.bincount(ids[0], minlength=len(scores))
        ids = torch.cat([ids, scores.argmax()[None, None]], 1)
    return ids


def rewarding(model, ids, max_new_tokens):
    for _ in range(max_new_tokens):
        scores = model(ids)[0][0, -1]
        scores = scores + 0.5 * torch.bincount(ids[0], minlength=len(scores))  # reward
        ids = torch.cat([ids, scores.argmax()[None, None]], 1)
    return ids


def test_a_loop_that_chooses_otherwise_gets_its_edit():
    (cause,) = outcome(generate_with(), PROMPTS, decode=Pair(penalising, rewarding)).root_causes
    assert (cause.status, cause.kind) == ("validated", "token_choice")
    assert cause.source.endswith(line_of("reward", __file__))
