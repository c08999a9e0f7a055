"""What CI systems read: JUnit properties, and GitHub's annotations and summary."""

from xml.etree import ElementTree

from tests.plugin.projects import MIXED


def test_junit_has_each_tests_findings(project):
    project.write(MIXED).run("--junitxml=junit.xml")
    wrong, right, _, unrelated = (
        {found.get("name"): found.get("value") for found in case.iter("property")}
        for case in ElementTree.parse(project.path / "junit.xml").iter("testcase")
    )
    assert wrong == {
        "accuracy_verdict": "fail",
        "accuracy_first_divergence": "blocks.2.act",
        "accuracy_stage": "forward",
        "accuracy_top_cause": "nn.GELU uses the tanh form; the baseline's is exact.",
        "accuracy_status": "validated",
        "accuracy_domain": "api_parameters",
        "accuracy_source": "port.py:41",
    }
    assert (right, unrelated) == ({"accuracy_verdict": "pass"}, {})


def test_github_gets_one_annotation_for_each_cause_and_a_summary(project, monkeypatch):
    summary = project.path / "summary.md"
    summary.write_text("An earlier step.\n")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(project.path.parent))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    result = project.write("""
        @pytest.mark.parametrize("size", [1, 2])
        def test_wrong(accuracy, size):
            cause = dict(summary="100% wrong\\n::stop-commands::x", source="a,b.py:7", sources=[])
            hand_in(accuracy, failing(**cause))

        @pytest.mark.accuracy
        def test_empty(): pass
    """).run()
    cause, error = (line for line in result.outlines if line.lstrip().startswith("::"))
    assert cause.startswith(
        f"::error file={project.path.name}/a%2Cb.py,line=7,title=accuracy%3A validated "
        "api_parameters::100%25 wrong%0A::stop-commands::x%0A"
    )
    assert "Fails 2 tests" in cause
    assert error.startswith(f"::error file={project.path.name}/test_it.py,line=12,")
    assert summary.read_text("utf-8").startswith("An earlier step.\n## Accuracy report\n")
    assert "2 of 3 tests failed" in summary.read_text("utf-8")


def test_no_annotation_is_printed_elsewhere(project):
    project.write(MIXED).run().stdout.no_fnmatch_line("::error*")
