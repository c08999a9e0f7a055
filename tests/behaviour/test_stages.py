import json
import random
import re

import pytest

from pytest_accuracy import Accuracy, Pair
from tests.metrics.outcomes import outcome, refusal

behaviour = Accuracy().behaviour
KINDS = ("known", "unknown", "unsure", "chatty")
CASES = [
    {"id": f"{kind}{n}", "prompt": f"{kind} {n}", "expected": str(2 * n + 1), "tags": [kind]}
    for kind in KINDS
    for n in range(20)
]


def model(prompt, temperature=0.0, seed=0):
    """Each tag has its own way of failing. Thinking fixes "unsure" and breaks one case."""
    kind, number = re.findall(r"(\w+) (\d+)", prompt)[-1]
    right = str(2 * int(number) + 1)
    if "step by step" in prompt:
        return f"Well.\nAnswer: {0 if kind == 'unknown' or number == '7' else right}"
    lucky = temperature > 0 and seed == 3
    return {"known": right, "chatty": f"{right}\n", "unsure": right if lucky else "0"}.get(
        kind, "0"
    )


@pytest.fixture(scope="module")
def result():
    return outcome(behaviour, CASES, model, goal=0.9)


def exported(result, name):
    (text,) = (text for path, text in result.files.items() if path.endswith(name))
    return [json.loads(line) for line in text.splitlines()]


def test_each_way_of_failing_is_told_apart(result):
    assert result.headline == "pass rate is 0.25, which misses the goal of 0.9; 60 of 80 cases fail"
    assert {(failure.tags[0], failure.kind) for failure in result.failures} == {
        ("unknown", "knowledge_gap"),
        ("unsure", "low_confidence"),
        ("chatty", "format_habit"),
    }
    assert {cause.kind: cause.status for cause in result.root_causes} == {
        "knowledge_gap": "suspected",
        "low_confidence": "suspected",
        "format_habit": "validated",
    }


def test_a_habit_that_unwrapping_does_not_remove_is_only_suspected():
    cases = [{"prompt": "Which day?", "expected": "Monday"}]
    (cause,) = outcome(behaviour, cases, lambda prompt: "MONDAY").root_causes
    assert (cause.kind, cause.status) == ("format_habit", "suspected")
    assert "0 of these 1 cases pass" in cause.checks[0]


@pytest.mark.parametrize(("goal", "verdict"), [(0.5, "pass"), (1, "fail")])
def test_a_check_that_crashes_on_a_text_of_ours_cannot_change_the_verdict(goal, verdict):
    cases = [{"prompt": "yes"}, {"prompt": "'"}]  # Unwrapping leaves nothing of the second.
    result = outcome(behaviour, cases, str, goal=goal, check=lambda text, _: text[0] == "y")
    assert result.verdict == verdict
    assert "IndexError" in result.diagnosis_stopped


def test_the_remedy_is_chosen_on_one_half_and_measured_on_the_other(result):
    refinement = result.refinement
    chosen = next(trial for trial in refinement.trials if trial.remedy == "step_by_step")
    assert (refinement.held_out.remedy, refinement.helps) == ("step_by_step", True)
    assert chosen.cases == refinement.held_out.cases == 40
    assert not set(chosen.mended) & set(refinement.held_out.mended)
    assert chosen.broken + refinement.held_out.broken == ["known7"]
    assert chosen.worse_tags + refinement.held_out.worse_tags == ["known"]


def test_what_no_remedy_fixes_is_exported_for_fine_tuning(result):
    turns = [record["messages"] for record in exported(result, "finetune.jsonl")]
    remaining = {f"unknown {n}" for n in range(20)} | {"known 7", "unsure 7", "chatty 7"}
    assert {user["content"] for user, _ in turns} == remaining
    assert turns[0][1] == {"role": "assistant", "content": "15"}


def test_the_gathered_failures_are_a_case_file(result, tmp_path):
    path = tmp_path / "again.jsonl"
    path.write_text(next(text for name, text in result.files.items() if "failures" in name))
    again = outcome(behaviour, path, model, remedies=[])
    assert again.cases == 60
    assert again.failures == result.failures


def test_a_remedy_that_only_knows_the_choosing_half_gains_nothing():
    seen = []

    def parrot(prompt):
        seen.append(prompt)
        return model(prompt.replace("unknown", "known") if prompt in seen[80:120] else prompt)

    result = outcome(behaviour, CASES, parrot, resamples=0, remedies=[{"again": "{prompt} "}])
    assert result.refinement.trials[0].after == 20
    assert not result.refinement.helps
    assert "within chance" in result.refinement.describe()


def test_worked_examples_never_show_a_held_out_answer_or_the_cases_own():
    prompts = []

    def learner(prompt):
        prompts.append(prompt)
        return model(prompt).strip() if "\n" in prompt else model(prompt)

    result = outcome(behaviour, CASES, learner, resamples=0, remedies=["worked_examples"])
    assert result.refinement.helps
    parts = [prompt.split("\n\n") for prompt in prompts[80:]]
    shown = [{example.split("\n")[0] for example in examples} for *examples, _ in parts]
    assert not any(asked[-1] in examples for asked, examples in zip(parts, shown, strict=True))
    assert not set().union(*shown) & {asked[-1] for asked in parts[40:]}


def test_listing_the_tools_stops_invention():
    cases = [{"prompt": f"Rain in town {n}?", "tools": ["get_weather"]} for n in range(20)]
    result = outcome(behaviour, cases, lambda p: "get_weather" if "get_weather" in p else "ask_sky")
    assert "the model calls ask_sky" in result.root_causes[0].summary
    assert (result.refinement.held_out.remedy, result.refinement.helps) == ("list_tools", True)


def test_decoding_settings_are_a_remedy():
    def short(prompt, settings):
        return prompt[: settings["length"]]

    cases = [{"prompt": f"word {n}", "expected": f"word {n}"} for n in range(12)]
    remedies = {"longer": {"length": 9}}
    result = outcome(behaviour, cases, short, settings={"length": 2}, remedies=remedies)
    assert result.refinement.held_out.describe() == "0 -> 6 of 6 pass (6 fixed, 0 broken)"


def test_an_answer_that_is_cut_off_gets_more_room():
    cases = [{"prompt": f"word {n}", "expected": f"word {n}"} for n in range(12)]
    result = outcome(behaviour, cases, lambda prompt, max_tokens=2: prompt[:max_tokens])
    assert (result.refinement.held_out.remedy, result.refinement.helps) == ("longer", True)


def test_where_nothing_helps_it_says_so():
    result = outcome(behaviour, CASES, lambda prompt: "no idea")
    assert result.refinement.describe().startswith("no remedy helps")
    assert {failure.kind for failure in result.failures} == {"undetermined"}
    assert "takes no temperature" in result.notes[0]


def test_failures_gather_by_tag_and_by_an_untagged_word():
    cases = [
        {"prompt": f"{n} {'leap' if n % 10 == 1 else 'year'}", "expected": "ok", "tags": n % 5}
        for n in range(200)
    ]
    wrong = {case["prompt"] for case in cases if case["tags"] == 0 or "leap" in case["prompt"]}
    result = outcome(behaviour, cases, lambda prompt: "no" if prompt in wrong else "ok")
    patterns = [cluster.pattern for cluster in result.clusters]
    assert patterns == ["tag 0", "tag 1", "prompts with 'leap'"]


def test_random_failures_rarely_gather():
    draw, found = random.Random(0), 0
    words = [f"w{n}" for n in range(12)]
    for _ in range(40):
        cases = [
            {"prompt": " ".join(draw.sample(words, 4)), "expected": "ok", "tags": n % 6}
            for n in range(60)
        ]
        result = behaviour(cases, lambda prompt: draw.choice(["ok", "ok", "no"]), goal=0.1)
        found += bool(result.clusters)
    assert found <= 2


def test_against_a_baseline_only_a_real_drop_fails():
    def worse(prompt):
        return "0" if prompt.startswith("known 1") else model(prompt)

    assert behaviour(CASES, Pair(worse, model)).scores[0].outcome == "improved"
    score = outcome(behaviour, CASES, Pair(model, worse), remedies=[]).scores[0]
    assert (score.outcome, score.worse, score.groups[0].name) == ("regressed", 11, "known")


def test_the_sides_may_be_the_tests_own_models():
    accuracy = Accuracy(baseline=lambda: model, target=lambda: str.upper)
    assert outcome(accuracy.behaviour, CASES, remedies=[]).scores[0].baseline == 0.25


def test_a_passing_check_asks_each_case_once_and_in_batches():
    sizes = []

    def batched(prompts):
        sizes.append(len(prompts))
        return [model(prompt) for prompt in prompts]

    assert len(behaviour(CASES, batched, goal=0.25, batch_size=32).failures) == 60
    assert sizes == [32, 32, 16]


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (None, {}, "no model"),
        (lambda prompt: 1 / 0, {}, "given 'known 0', raised ZeroDivisionError"),
        (lambda prompt: None, {}, "Return text"),
        (Pair(model, model), {}, "same function"),
        (Pair(str.upper, model), {}, "baseline passes no case"),
        (model, {"settings": {"top_p": 1}}, "no parameter 'top_p'"),
        (model, {"remedies": ["pray"]}, "is not a known remedy"),
        (model, {"goal": 90}, "Give 0 to 1"),
    ],
)
def test_misuse_is_an_error(function, options, words):
    assert words in refusal(behaviour, CASES, function, **options)


def test_a_remedy_that_was_tried_in_vain_is_not_advised():
    cases = [case for case in CASES if case["tags"] == ["unsure"]]
    result = outcome(behaviour, cases, model, remedies=["majority_vote"])
    assert result.refinement.describe() == "no remedy helps; tried majority_vote"
    assert result.root_causes[0].fix.hint == "Fine-tune on such cases."


@pytest.mark.parametrize("chatty", [1, 2, 4])
def test_a_validated_remedy_is_not_said_to_be_useless(chatty):
    result = outcome(behaviour, CASES[:20] + CASES[60 : 60 + chatty], model, remedies=["unwrap"])
    assert result.root_causes[0].status == "validated"
    assert result.refinement.describe().startswith("remedy unwrap fixes its failures")


def test_unwrapping_that_breaks_a_right_response_is_not_validated():
    cases = [{"prompt": "'a'", "expected": "a"}, {"prompt": "'b'", "expected": "'b'"}]
    assert outcome(behaviour, cases, lambda prompt: prompt).root_causes[0].status == "suspected"
