"""Calls the user's function from a prompt and settings to text."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.crashes import call_users
from pytest_accuracy.settings import Side

SAMPLING_TEMPERATURE = 0.8


class Responder:
    """The function takes its settings as keywords, or as one dictionary named `settings`."""

    def __init__(
        self,
        function: Callable[..., Any],
        side: Side,
        settings: Mapping[str, Any],
        batch_size: int | None,
    ) -> None:
        if not callable(function):
            raise CannotCheck(
                say("behaviour.not_a_function", side=side, type=type(function).__name__)
            )
        self.settings = settings
        self._function, self._side, self._batch_size = function, side, batch_size
        try:
            parameters = list(inspect.signature(function).parameters.values())[1:]
        except ValueError:  # Some built-in functions have no signature.
            parameters = []
        self._defaults = {parameter.name: parameter.default for parameter in parameters}
        self._takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
        self._takes_dictionary = "settings" in self._defaults and not self._takes_any
        self.require(settings)

    def takes(self, setting: str) -> bool:
        return self._takes_any or self._takes_dictionary or setting in self._defaults

    def setting(self, name: str) -> Any:
        """The value in force: the test's, or else the function's default."""
        default = self._defaults.get(name)
        return self.settings.get(name, None if default is inspect.Parameter.empty else default)

    def require(self, settings: Mapping[str, Any]) -> None:
        if refused := [name for name in settings if not self.takes(name)]:
            raise CannotCheck(say("behaviour.missing_parameter", side=self._side, name=refused[0]))

    def answer(self, prompts: Sequence[str], changes: Mapping[str, Any] | None = None) -> list[str]:
        settings = {**self.settings, **(changes or {})}
        size = self._batch_size or 1
        batches = (list(prompts[start : start + size]) for start in range(0, len(prompts), size))
        return [text for batch in batches for text in self._ask(batch, settings)]

    def sample(self, prompts: Sequence[str], seed: int) -> list[str]:
        """One more draw for each prompt, as far as the function lets us ask for one."""
        temperature = self.setting("temperature") or SAMPLING_TEMPERATURE
        wanted = {"temperature": temperature, "seed": seed}
        return self.answer(prompts, {k: value for k, value in wanted.items() if self.takes(k)})

    def _ask(self, prompts: list[str], settings: dict[str, Any]) -> list[str]:
        keywords = {"settings": dict(settings)} if self._takes_dictionary else settings
        given = prompts if self._batch_size else prompts[0]
        subject = say("behaviour.side_given", side=self._side, prompt=prompts[0][:60])
        reply = call_users(subject, self._side, self._function, given, **keywords)
        texts = reply if self._batch_size else [reply]
        if not (
            isinstance(texts, list | tuple)
            and len(texts) == len(prompts)
            and all(isinstance(text, str) for text in texts)
        ):
            wanted = say("behaviour.one_text_each" if self._batch_size else "behaviour.text")
            raise CannotCheck(
                say(
                    "behaviour.bad_response", subject=subject, reply=repr(reply)[:80], wanted=wanted
                )
            )
        return list(texts)
