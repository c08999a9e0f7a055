"""Kernels in NumPy. MindSpore has one device in a process, so its own CPU kernels are no help."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy import special

from pytest_accuracy.numerics.dtypes import Array

# Only kernels whose name leaves no doubt about their meaning: `GeLU`, say, is the tanh form.
FORMULAS: dict[str, Callable[[Array], Array]] = {
    "Tanh": np.tanh,
    "Exp": np.exp,
    "Expm1": np.expm1,
    "Log": np.log,
    "Log1p": np.log1p,
    "Sin": np.sin,
    "Cos": np.cos,
    "Sqrt": np.sqrt,
    "Rsqrt": lambda x: 1 / np.sqrt(x),
    "Reciprocal": np.reciprocal,
    "Erf": special.erf,
    "Erfc": special.erfc,
    "Sigmoid": special.expit,
    "SiLU": lambda x: x * special.expit(x),
}
