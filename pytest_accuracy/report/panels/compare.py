"""The panels of a layer-by-layer comparison."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.comparison import (
    Comparison,
    Layer,
    Output,
    QuantisedLayer,
    TensorDetail,
)
from pytest_accuracy.results.text import name_modules

TONES: dict[str, b.Tone] = {"ok": "good", "fault": "bad", "accepted": "warn", "untrusted": "warn"}
MOST_OPENED_FAULTS = 3
MOST_TENSORS = 12


def sections(check: Comparison, t: Labels) -> list[b.Section]:
    found = []
    if check.layers or check.outputs:
        found.append(b.Section(t("Error by layer"), list(_errors(check, t))))
    if check.quantised:
        found.append(b.Section(t("Quantised layers"), _quantised(check.quantised, t)))
    for position, tensor in enumerate(check.tensors[:MOST_TENSORS]):
        title = t("Where the error sits in {name}", name=tensor.module or t("the model"))
        found.append(b.Section(title, _tensor(tensor, t), folded=position > 0, in_markdown=False))
    if check.layers:
        blocks = [*_pairing(check.layers, t), _tree(check.layers, t)]
        found.append(b.Section(t("Module tree"), blocks, folded=check.verdict == "pass"))
    return found


def _errors(check: Comparison, t: Labels) -> Iterator[b.Block]:
    facts: dict[str, b.Cell] = {t("Calls compared"): f"{check.compared:,} / {check.total:,}"}
    if faults := sum(layer.status == "fault" for layer in check.layers):
        facts[t("Calls at fault")] = faults
    if check.remaining_gap is not None:
        facts[t("Output error, causes fixed")] = check.remaining_gap
    if check.experiments_run:
        facts[t("Experiments / budget")] = f"{check.experiments_run} / {check.experiment_budget}"
    yield b.Facts(facts)
    if chart := _chart(check, t):
        yield chart
        yield b.Text(
            t(
                "Own error is what a layer adds when it is given the baseline's inputs. Inherited "
                "error includes all that came before it. Both are relative L2 distances."
            )
        )
    if check.outputs:
        rows: list[list[b.Cell]] = []
        for output in check.outputs:
            rows.append([b.Name(output.name), output.error, output.limit, _result(output, t)])
        yield b.Table([t("Model output"), t("Error"), t("Limit"), t("Result")], rows)


def _quantised(layers: list[QuantisedLayer], t: Labels) -> list[b.Block]:
    head = [t("Layer"), t("Format"), t("Cost at the output"), t("Own error"), t("Expected error")]
    kept = b.Badge(t("keep in float"), "warn")
    rows: list[list[b.Cell]] = [
        [
            b.Name(each.module or each.target_module),
            each.format,
            each.output_cost,
            each.own_error,
            each.expected_error,
            kept if each.keep_in_float else None,
        ]
        for each in layers
    ]
    words = t(
        "The cost is the error at the model's output when only this layer is quantised. It is "
        "measured when the output is over its limit. The expected error is what the layer's step "
        "sizes predict."
    )
    return [b.Table([*head, t("Advice")], rows), b.Text(words)]


def _result(output: Output, t: Labels) -> b.Badge:
    if not output.within_limit:
        return b.Badge(t("over the limit"), "bad")
    if output.bit_exact:
        return b.Badge(t("bit-exact"), "good")
    if output.limit is None:
        return b.Badge(t("not judged"))
    if output.error is None or output.error > output.limit:
        return b.Badge(t("allowed by the test"), "warn")
    return b.Badge(t("within the limit"), "good")


def _walk(layers: list[Layer]) -> Iterator[tuple[int, Layer, bool]]:
    """(depth, layer, whether the call is ending), as each call begins and as it ends."""
    children: dict[int | None, list[int]] = defaultdict(list)
    for position, layer in enumerate(layers):
        has_parent = layer.parent is not None and 0 <= layer.parent < position
        children[layer.parent if has_parent else None].append(position)
    stack = [(0, position, False) for position in reversed(children[None])]
    while stack:
        depth, position, is_ending = stack.pop()
        yield depth, layers[position], is_ending
        if not is_ending:
            stack.append((depth, position, True))
            stack += [(depth + 1, child, False) for child in reversed(children[position])]


def _chart(check: Comparison, t: Labels) -> b.LineChart | None:
    # A call's error exists once it ends, so a parent comes after its children.
    ended = [
        layer for _, layer, is_ending in _walk(check.layers) if is_ending and _is_measured(layer)
    ]
    if not ended:
        return None
    calls = dict(enumerate(ended, 1))
    faults = {x: layer for x, layer in calls.items() if layer.status == "fault"}
    others = {x: layer for x, layer in calls.items() if x not in faults}
    series = [
        b.Series(t("Own error"), [c.own_error for c in others.values()], list(others), "dots"),
        b.Series(t("Inherited error"), [c.inherited_error for c in ended], list(calls)),
        b.Series(t("Limit of own error"), [c.limit or None for c in ended], list(calls), "limit"),
    ]
    if faults:
        errors = [layer.own_error for layer in faults.values()]
        series.append(b.Series(t("Own error at a fault"), errors, list(faults), "crosses"))
    first = check.first_divergence.module if check.first_divergence else None
    named = [x for x, layer in [*faults.items(), *others.items()] if layer.module == first]
    return b.LineChart(
        series,
        x_label=t("Calls, in the order that they end"),
        log=True,
        marks=[b.Mark(x, t("First divergence")) for x in named[:1] if first is not None],
        names={x: _name(layer, t) for x, layer in calls.items()},
    )


def _is_measured(layer: Layer) -> bool:
    return layer.status == "fault" or (layer.own_error, layer.inherited_error) != (None, None)


def _name(layer: Layer, t: Labels) -> str:
    path = layer.target_module if layer.module is None else layer.module
    return (path or t("the model")) + (f" #{layer.call + 1}" if layer.call else "")


def _way(paired_by: str, t: Labels) -> str:
    return t(" and ").join(map(t, paired_by.split(" and ")))


def _pairing(layers: list[Layer], t: Labels) -> Iterator[b.Block]:
    ways = Counter(layer.paired_by for layer in layers if layer.paired_by)
    facts: dict[str, b.Cell] = {
        t("Paired by {way}", way=_way(way, t)): n for way, n in ways.most_common()
    }
    unpaired = [layer for layer in layers if layer.status == "unpaired"]
    if paths := [layer.module for layer in unpaired if layer.module is not None]:
        facts[t("Only in the baseline")] = b.Name(name_modules(paths))
    if paths := [layer.target_module or "" for layer in unpaired if layer.module is None]:
        facts[t("Only in the target")] = b.Name(name_modules(paths))
    if facts:
        yield b.Facts(facts)


def _tree(layers: list[Layer], t: Labels) -> b.Tree:
    branches, faults = [], 0
    for depth, layer, is_ending in _walk(layers):
        if is_ending:
            continue
        faults += layer.status == "fault"
        cells: list[b.Cell] = [
            b.Badge(t(layer.status), TONES.get(layer.status, "neutral")),
            layer.own_error,
            layer.inherited_error,
            layer.limit,
            None if layer.cosine is None else f"{layer.cosine:.6f}",
            _way(layer.paired_by, t) if layer.paired_by else None,
        ]
        is_wanted = layer.status == "fault" and faults <= MOST_OPENED_FAULTS
        branches.append(
            b.Branch(depth, _name(layer, t), _remark(layer, t), cells, is_wanted, _hint(layer, t))
        )
    figures = [t("Own error"), t("Inherited"), t("Limit"), t("Cosine")]
    return b.Tree([t("Layer"), t("Result"), *figures, t("Paired by")], branches)


def _remark(layer: Layer, t: Labels) -> str:
    types = " → ".join(dict.fromkeys(filter(None, [layer.type, layer.target_type])))
    if layer.module is None:
        return f"{types} · {t('Only in the target')}"
    if layer.target_module is None:
        return f"{types} · {t('Only in the baseline')}"
    return types if layer.target_module == layer.module else f"{types} · {layer.target_module}"


def _hint(layer: Layer, t: Labels) -> str:
    parts = [str(layer.shape)] if layer.shape else []
    if worst := layer.worst:
        parts.append(f"{t('worst at')} {worst.index}: {worst.baseline} / {worst.target}")
    return " · ".join(parts)


def _tensor(tensor: TensorDetail, t: Labels) -> list[b.Block]:
    facts: dict[str, b.Cell] = {
        t("Tensor"): b.Name(tensor.slot),
        t("Shape"): b.Name(str(tensor.shape)),
    }
    maps: list[b.Block] = []
    for heat in tensor.heat_maps:
        axes = [
            t("axis {axis}, length {n}", axis=axis, n=tensor.shape[axis])
            for axis in heat.axes
            if 0 <= axis < len(tensor.shape)
        ]
        row_label, column_label = ["", "", *axes][-2:]
        title = t("Largest absolute error")
        maps.append(
            b.HeatMap(heat.cells, title=title, row_label=row_label, column_label=column_label)
        )
    views: list[b.Block] = []
    counts = {t("equal"): tensor.equal} if tensor.equal else {}
    counts |= {f"1e{power} – 1e{power + 1}": n for power, n in sorted(tensor.histogram)}
    if tensor.not_finite:
        counts[t("NaN or Inf")] = tensor.not_finite
    if counts:
        title = t("Elements by absolute error")
        views.append(b.Bars(list(counts), {t("Elements"): list(counts.values())}, title=title))
    if tensor.worst:
        rows = [
            [b.Name(str(e.index)), b.Name(e.baseline), b.Name(e.target)] for e in tensor.worst[:6]
        ]
        views.append(b.Table([t("Index"), t("Baseline"), t("Target")], rows, t("Worst elements")))
    return [b.Facts(facts), *(b.Columns(row) for row in (maps, views) if row)]
