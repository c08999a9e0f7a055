"""Applies something to each framework that is in use, without importing one that is not."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from typing import TYPE_CHECKING, Any

from pytest_accuracy.runtimes import registry

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.base import Runtime


@contextmanager
def for_each_framework(
    context: Callable[[type[Runtime]], AbstractContextManager[Any]],
) -> Iterator[None]:
    """Covers a framework that is first imported inside the block, too."""
    with ExitStack() as stack:

        def enter(framework: str) -> None:
            if adapter := registry.usable(framework):
                stack.enter_context(context(adapter))

        finder = _AfterImport(set(registry.frameworks()) - set(sys.modules), enter)
        for framework in [each for each in registry.frameworks() if sys.modules.get(each)]:
            enter(framework)
        sys.meta_path.insert(0, finder)
        stack.callback(sys.meta_path.remove, finder)
        yield


class _AfterImport:
    def __init__(self, names: set[str], then: Callable[[str], None]) -> None:
        self._names, self._then = names, then

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> ModuleSpec | None:
        # While an adapter imports its own framework, it is not there to be asked yet.
        if name not in self._names or registry.is_loading(name):
            return None
        self._names.remove(name)
        spec: Any = importlib.util.find_spec(name)
        self._names.add(name)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_then_tell(module: Any) -> None:
                vars(spec.loader).pop("exec_module", None)
                execute(module)
                self._then(name)

            spec.loader.exec_module = execute_then_tell
        return spec
