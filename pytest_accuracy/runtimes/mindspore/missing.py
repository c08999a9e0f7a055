"""The words in which MindSpore says that a device lacks a kernel."""

import re

MISSING_KERNEL = re.compile(
    r"The kernel \w+ unregistered|Create kernelmod for op \w+ failed|Not found op \w+ on device \w+"
    r"|Unsupported op \[\w+\] on \w+|'\w+' is not supported on this device|\w+ only supports Ascend"
    r"|\w+ method support Ascend only|\w+'? is only supported on Ascend|Not implement exception"
    r"|Select \w+ operator\[\w+\] fail! Unsupported data type"
)
KERNEL_REFUSES = re.compile(
    r"KernelMod Init Failed|does not support this kernel data type|should have \d+ outputs, but got"
)
OLDER_KERNEL_REFUSES = re.compile(r"must be a type of \{")
"""Without Ascend, many tensor methods fall back on an older kernel that takes fewer dtypes."""
