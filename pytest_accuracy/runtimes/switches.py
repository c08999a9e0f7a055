"""What an adapter needs to describe the process-wide settings that change arithmetic."""

from pytest_accuracy.traces.switches import CONVOLUTION, MATMUL, Switch

__all__ = ["ASCEND_VARIABLES", "CONVOLUTION", "MATMUL", "Switch"]

ASCEND_VARIABLES = (
    "HCCL_DETERMINISTIC", "LCCL_DETERMINISTIC", "CLOSE_MATMUL_K_SHIFT", "INF_NAN_MODE_ENABLE",
)  # fmt: skip
