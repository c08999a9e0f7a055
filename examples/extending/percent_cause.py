"""A kind of cause of one project's own: its port takes in percent what the baseline takes as a
fraction."""

from pytest_accuracy.causes import Hypothesis, SetAttributes, register


@register("difference")
def fraction_given_as_percent(fault):
    for baseline, target in fault.pairs:
        for name, fraction in baseline.settings.items():
            percent = target.settings.get(f"{name}_percent")
            if percent is not None and percent != 100 * fraction:
                yield Hypothesis(
                    kind="percent",
                    domain="api_parameters",
                    summary=f"{name}_percent is {percent}; the baseline's {name} is {fraction}.",
                    hint=f"Pass {name}_percent={100 * fraction}.",
                    changes=[SetAttributes(target, {f"{name}_percent": 100 * fraction})],
                    module=target,
                    places=target.built_at[:1],
                )
