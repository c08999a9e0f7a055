"""What an adapter needs to describe the process-wide settings that change arithmetic."""

from pytest_accuracy.traces.switches import CONVOLUTION, MATMUL, Switch

__all__ = ["CONVOLUTION", "MATMUL", "Switch"]
