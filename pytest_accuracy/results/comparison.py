"""The result of comparing two models layer by layer."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.check import Check

LayerStatus = Literal["ok", "fault", "accepted", "ignored", "boundary", "untrusted", "unpaired"]


class Element(Struct, kw_only=True):
    index: list[int]
    baseline: str
    target: str
    """Both are text, since NaN and Inf are the values that matter most."""


class Layer(Struct, kw_only=True, omit_defaults=True):
    """One call of a module. All errors are relative L2 distances from the baseline."""

    module: str | None
    """The baseline's path; None for a call that only the target makes."""
    target_module: str | None
    status: LayerStatus
    """"boundary": it differs, but only because the port divides the work differently."""
    call: int = 0
    parent: int | None = None
    """The position in `layers` of the call that made this one."""
    type: str = ""
    target_type: str = ""
    paired_by: str | None = None
    shape: list[int] = []
    own_error: Figure = None
    """With every input and child replaced by the baseline's. None in a fault: NaN or a shape."""
    inherited_error: Figure = None
    """In the free run, so with all that came before it."""
    limit: Figure = None
    cosine: Figure = None
    worst: Element | None = None


class HeatMap(Struct, kw_only=True):
    """The largest absolute error in each cell of a coarse grid over two axes."""

    axes: list[int]
    """The tensor's axes along the rows and the columns; one entry for a single row."""
    cells: list[list[Figure]]


class TensorDetail(Struct, kw_only=True):
    """Where the error sits in a tensor that is at fault."""

    module: str
    slot: str
    shape: list[int]
    heat_maps: list[HeatMap] = []
    histogram: list[tuple[int, int]] = []
    """The count of elements for each power of ten of the absolute error."""
    equal: int = 0
    not_finite: int = 0
    worst: list[Element] = []


class Output(Struct, kw_only=True):
    """One of the model's own outputs in a plain run, or something that it writes."""

    name: str
    error: Figure
    limit: Figure
    within_limit: bool
    bit_exact: bool = False


class QuantisedLayer(Struct, kw_only=True):
    module: str | None
    target_module: str
    format: str
    own_error: Figure = None
    """On the baseline's inputs."""
    expected_error: Figure = None
    """What its step sizes predict for that."""
    output_cost: Figure = None
    """The error at the model's output when only this layer is quantised."""
    keep_in_float: bool = False
    """It is in the smallest set that was found to bring the output within its budget."""


class Comparison(Check, kw_only=True, tag="compare"):
    layers: list[Layer] = []
    """In the order that the target's calls began; then the baseline's unpaired calls."""
    compared: int = 0
    total: int = 0
    """How many of the baseline's calls were compared, and how many it made."""
    only_outputs: bool = False
    """One side's layers cannot be seen, as in a function or in TorchScript."""
    precision: str | None = None
    """The coarser of the dtypes that the sides compute in. The limits follow it."""
    outputs: list[Output] = []
    tensors: list[TensorDetail] = []
    quantised: list[QuantisedLayer] = []
    """The costliest first, where their costs were measured."""
    remaining_gap: Figure = None
    """The output's error with every validated cause fixed."""
    experiments_run: int = 0
    experiment_budget: int = 0
