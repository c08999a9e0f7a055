"""How flags, configuration and markers become a check's settings."""

import json
import sys

import pytest

from tests.plugin.projects import PASSING


def test_the_closest_marker_wins_over_the_others_and_the_configuration(project):
    project.pytester.makeini("""
        [pytest]
        accuracy_weights = random
        accuracy_dtype = float16
        accuracy_tolerance = rtol = 1e-3, atol=1e-5
        accuracy_mapping = blocks.* = body.*
        accuracy_ignore =
            pooler*
            head
        accuracy_accept = "tanh" = 3e-5
        accuracy_experiments = 7
        accuracy_memory_mb = 64
        accuracy_baseline = torch
        accuracy_target = torch
    """)
    project.write("""
        pytestmark = pytest.mark.accuracy(weights="copy", dtype="float64", baseline="module")

        @pytest.mark.accuracy(dtype="bfloat16", baseline="class")
        class TestIt:
            @pytest.mark.accuracy(baseline="function")
            def test_it(self, accuracy, request):
                s = accuracy._context.settings
                assert (s.baseline, s.dtype, s.weights) == ("function", "bfloat16", "copy")
                assert s.tolerance == Tolerance(rtol=1e-3, atol=1e-5)
                assert (s.mapping, s.ignore) == ({"blocks.*": "body.*"}, ("pooler*", "head"))
                assert (s.accept, s.experiments, s.memory_mb) == ({"tanh": 3e-5}, 7, 64)
                assert (s.baseline_runtime, s.target_runtime) == ("torch", "mindspore")
                assert (s.root, s.test_id) == (request.config.rootpath, request.node.nodeid)
                hand_in(accuracy, passing())
    """)
    project.run("--accuracy-target=mindspore").assert_outcomes(passed=1)


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="[tool.pytest] came with pytest 9")
def test_native_toml_takes_numbers_and_lists(project):
    project.pytester.makepyprojecttoml("""
        [tool.pytest]
        accuracy_experiments = 0
        accuracy_accept = ["tanh = 3e-5"]
    """)
    project.write("""
        def test_it(accuracy):
            settings = accuracy._context.settings
            assert (settings.experiments, settings.accept) == (0, {"tanh": 3e-5})
    """)
    project.run().assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("-oaccuracy_weights=cpoy", "*accuracy_weights*'check', 'copy', 'random'*"),
        ("-oaccuracy_tolerance=rtol=1e-3", "*both rtol and atol*"),
        ("-oaccuracy_tolerance=tol=1", "*'tol' is not rtol, atol, floors or output*"),
        ("-oaccuracy_tolerance=1e-3", "*is not 'auto', 'exact'*"),
        ("-oaccuracy_accept=tanh", "*'tanh' has no =*"),
        ("-oaccuracy_accept=tanh = nan", "*largest error allowed*"),
        ("-oaccuracy_accept=a = 1\na = 2", "*given twice*"),
        ("-oaccuracy_experiments=-1", "*accuracy_experiments*whole number*"),
        ("-oaccuracy_experiments=many", "*accuracy_experiments*"),
        ("--accuracy-lang=fr", "*Use en, zh-TW or zh-CN*"),
        ("--accuracy-target=", "*--accuracy-target is empty*"),
    ],
)
def test_a_bad_value_stops_the_run_before_any_test(project, argument, message):
    result = project.write(PASSING).run(argument)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([message])


def test_the_flag_for_the_folder_starts_here_and_the_key_at_the_root(project, monkeypatch):
    project.pytester.makeini("[pytest]\naccuracy_out = from-key")
    monkeypatch.chdir(project.pytester.mkdir("below"))
    project.write(PASSING, "below/test_it.py")
    project.run()
    project.run("--accuracy-out=from-flag")
    assert project.verdicts("from-key") == project.verdicts("below/from-flag")
    assert project.report("from-key")["run"]["folder"] == "below"


def test_a_misspelt_or_positional_marker_argument_is_an_error(project):
    result = project.write("""
        @pytest.mark.accuracy(wieghts="copy")
        def test_misspelt(accuracy): hand_in(accuracy, passing())

        @pytest.mark.accuracy("one", "other")
        def test_positional(accuracy): hand_in(accuracy, passing())
    """).run()
    result.stdout.fnmatch_lines(["*Did you mean 'weights'?", "*takes keywords only*"])
    assert project.verdicts() == {"test_misspelt": "error", "test_positional": "error"}


def test_a_lone_positional_factory_cannot_make_the_test_vanish(project):
    result = project.write("""
        def build(config=None): return 1

        @pytest.mark.accuracy(build)
        def test_lost(accuracy): pass
    """).run()
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["test_it.py:9: The accuracy marker takes keywords only*"])


def test_a_fixture_that_is_missing_differs_from_one_that_is_broken(project):
    project.write("""
        @pytest.fixture
        def whole(): return 5

        @pytest.fixture
        def broken(absent): pass

        def test_it(accuracy):
            fixture = accuracy._context.fixture
            assert (fixture("whole"), fixture("absent"), fixture("absent")) == (5, None, None)
            with pytest.raises(pytest.FixtureLookupError):
                fixture("broken")
    """).run().assert_outcomes(passed=1)


def test_an_unused_plugin_loads_nothing_heavy_and_writes_nothing(project):
    project.pytester.makepyfile("""
        import json, pathlib, sys, pytest

        @pytest.mark.parametrize("accuracy", [0.9])
        def test_own_parameter_of_the_same_name(accuracy):
            pathlib.Path("modules").write_text(json.dumps(list(sys.modules)))
    """)
    alone = ["-pno:html", "-pno:xdist", "--strict-markers"]
    result = project.pytester.run(sys.executable, "-m", "pytest", *alone)
    result.assert_outcomes(passed=1)
    modules = json.loads((project.path / "modules").read_text())
    ours = {name.split(".")[1] for name in modules if name.startswith("pytest_accuracy.")}
    assert ours == {"plugin", "errors"}
    assert not {"numpy", "torch", "mindspore", "msgspec", "yaml", "filelock"} & set(modules)
    assert not project.out.exists()


def test_pytest_does_not_rewrite_the_package(pytester):
    """Where pytest can cache nothing, that would cost seconds in every run."""
    pytester.makepyfile("""
        from importlib.machinery import SourceFileLoader

        def test_loader():
            from pytest_accuracy import settings
            assert isinstance(settings.__loader__, SourceFileLoader)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
