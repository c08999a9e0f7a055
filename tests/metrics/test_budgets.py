"""A diagnosis without time or experiments keeps its verdict, and claims nothing untested."""

CHECKS = """
    from pathlib import Path
    from pytest_accuracy import Pair
    from tests.behaviour.test_stages import CASES, model
    from tests.finetuning.folders import results, task_folder
    from tests.metrics import models

    def test_evaluate(accuracy):
        sides = {"baseline": models.classifier, "target": lambda: models.classifier(0.6)}
        accuracy.using(**sides).evaluate(models.labelled_data())

    def test_generate(accuracy):
        generate = accuracy.using(target=models.LanguageModel).generate
        banned = Pair(None, slice(1, None))
        generate([1, 5, 9], decode=models.cached_loop, banned=banned, max_new_tokens=4)

    def test_behaviour(accuracy):
        accuracy.behaviour(CASES, model)

    def test_finetune(accuracy):
        accuracy.finetune(task_folder(Path("task"), scores=results(0.88, 0.86, 0.5)))
"""


def checks_of(project):
    return {name: test["checks"][0] for name, test in project.tests().items()}


def test_zero_seconds_give_verdicts_only(project):
    project.write(CHECKS).run("--accuracy-diagnosis-seconds=0")
    checks = checks_of(project)
    assert len(checks) == 4
    for name, check in checks.items():
        assert (check["verdict"], check["root_causes"]) == ("fail", []), name
        assert check["symptoms"] and check["diagnosis_stopped"], name
    assert list(project.out.glob("behaviour/*/failures.jsonl"))


def test_a_setting_that_was_never_tried_is_not_ruled_out(project):
    project.write(CHECKS).run("-k", "generate", "--override-ini=accuracy_experiments=0")
    (cause,) = checks_of(project)["test_generate"]["root_causes"]
    assert "accuracy_experiments" in cause["checks"][0]


def test_resampling_that_runs_out_of_time_keeps_the_other_causes(project):
    project.write("""
        import scipy.stats  # Importing it would take part of the diagnosis's time.
        from tests.behaviour.test_stages import CASES, model

        def slow_to_sample(prompt, temperature=0.0):
            time.sleep(temperature)
            return model(prompt)

        def test_it(accuracy):
            accuracy.behaviour(CASES, slow_to_sample)
    """).run("--accuracy-diagnosis-seconds=2")
    check = checks_of(project)["test_it"]
    assert [cause["kind"] for cause in check["root_causes"]] == ["format_habit"]
    assert not any("takes no temperature" in note for note in check["notes"])
