"""Arguments as JSON. A tuple and a list must stay apart, and JSON has no infinity."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any


def encode_all(values: Mapping[str, Any]) -> dict[str, Any]:
    return {str(name): encode(value) for name, value in values.items()}


def decode_all(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: decode(value) for name, value in values.items()}


def encode(value: Any) -> Any:
    """A subclass, such as an enum of strings, becomes the built-in value that it equals."""
    if isinstance(value, tuple | list):
        items = [encode(item) for item in value]
        return items if isinstance(value, tuple) else {"list": items}
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {"float": repr(float(value))}
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value) if abs(value) < 2**63 else {"int": hex(value)}
    return value


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(decode(item) for item in value)
    if not isinstance(value, dict):
        return value
    if "list" in value:
        return [decode(item) for item in value["list"]]
    return float(value["float"]) if "float" in value else int(value["int"], 16)
