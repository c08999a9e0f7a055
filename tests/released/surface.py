"""Describes all that a program may rely on. `python -m tests.released.surface` prints it."""

import argparse
import dataclasses
import inspect
import pkgutil
from importlib import import_module

import msgspec
import yaml
from _pytest.config import _prepareconfig

import pytest_accuracy
from pytest_accuracy import cli
from pytest_accuracy.results.report import Report
from pytest_accuracy.runtimes import base, switches


def parameters(function):
    """Each as "name", or "name=default"; with "*" before the first that takes only a keyword."""
    bare = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls", "context")
    ]
    return [f"*, {each}" if each.kind == each.KEYWORD_ONLY else str(each) for each in bare]


def signatures():
    exported = {name: getattr(pytest_accuracy, name) for name in pytest_accuracy.__all__}
    found = {name: parameters(each) for name, each in exported.items()}
    for owner in (pytest_accuracy.Accuracy, base.Runtime):
        for name, method in inspect.getmembers(owner, inspect.isroutine):
            if name in ("_bypassing_compilers", "_mixed_precision") or not name.startswith("_"):
                found[f"{owner.__name__}.{name}"] = parameters(method)
    for record in (base.Kernel, base.Compiler, switches.Switch):
        found[record.__name__] = [field.name for field in dataclasses.fields(record)]
    return found


def options():
    config = _prepareconfig(["-p", "no:cacheprovider"])
    flags = [name for each in config._parser.getgroup("accuracy").options for name in each.names()]
    keys = [name for name in config._parser._inidict if name.startswith("accuracy_")]
    config._ensure_unconfigure()
    found = {"flags": sorted(flags), "configuration": sorted(keys)}
    for command in pkgutil.iter_modules(cli.__path__):
        parser = argparse.ArgumentParser()
        import_module(f"{cli.__name__}.{command.name}").add_arguments(parser)
        names = (name for each in parser._actions for name in each.option_strings or [each.dest])
        found[f"pytest-accuracy {command.name}"] = sorted(names)
    return found


def fields():
    """For each record of report.json, by the first path that leads to it: its fields, and each
    word that a field may hold.
    """
    found, seen = {}, set()

    def visit(kind, path):
        if isinstance(kind, msgspec.inspect.StructType) and kind.cls not in seen:
            seen.add(kind.cls)
            path = f"<{kind.tag}>" if kind.tag else path
            found[path] = " ".join(field.name for field in kind.fields)
            for field in kind.fields:
                visit(field.type, f"{path}.{field.name}")
        if isinstance(kind, msgspec.inspect.LiteralType):
            found[path] = " ".join(map(str, kind.values))
        inner = [getattr(kind, name, None) for name in ("item_type", "value_type")]
        for each in filter(None, [*inner, *getattr(kind, "types", ())]):
            visit(each, path)

    visit(msgspec.inspect.type_info(Report), "report")
    return found


def surface():
    return {
        "signatures": signatures(),
        "required_of_a_runtime": sorted(base.Runtime.__abstractmethods__),
        "options": options(),
        "fields": fields(),
    }


if __name__ == "__main__":
    print(yaml.safe_dump(surface(), default_flow_style=None, sort_keys=False, width=100), end="")
