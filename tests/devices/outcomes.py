import linecache
from pathlib import Path

from pytest_accuracy import Accuracy
from pytest_accuracy.checks.accuracy import AccuracyError


def compare(*inputs, **keywords):
    try:
        return Accuracy(**keywords).compare(*inputs)
    except AccuracyError as error:
        return error.result


def only_cause(result):
    assert result.verdict == "fail", result.headline
    (cause,) = [each for each in result.root_causes if each.status != "refuted"]
    return cause


def line_of(cause):
    file, _, number = cause.source.rpartition(":")
    return linecache.getline(str(Path(file).resolve()), int(number))
