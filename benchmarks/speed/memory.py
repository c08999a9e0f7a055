"""Resident memory, as Linux counts it."""

import re
import subprocess
import sys
from pathlib import Path

from pairs import check, encoder


def resident_gb(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 2**20


def billion(folder):
    import mindspore

    case = encoder("argument", 2048, 16, 20, 128)
    (folder / case.package).mkdir()
    for side in ("baseline", "port"):
        (folder / case.package / f"{side}.py").write_text(case.source(side))
    theirs, ours = (case.load(folder, side) for side in ("baseline", "port"))
    baseline, target = theirs.build(), ours.Encoder()
    weights = baseline.state_dict()
    for name, parameter in target.parameters_and_names():
        owner, _, leaf = name.rpartition(".")
        array = weights[f"{owner}.{ours.RENAMED.get(leaf, leaf)}"].numpy()
        parameter.set_data(mindspore.Tensor(array))
    size = sum(weight.numel() for weight in weights.values())
    before = resident_gb("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    result = check(baseline, target, theirs.inputs())
    print(
        f"{size / 1e9:.2f} billion parameters a side, {result.headline}: {before:.2f} GB before, "
        f"peak {resident_gb('VmHWM') - before:.2f} GB more"
    )


SUITE = """
import re, pathlib, pytest
from . import baseline, port


@pytest.mark.parametrize("seed", range(400))
@pytest.mark.accuracy(baseline=baseline.build, target=port.build)
def test_port(accuracy, seed):
    accuracy.compare(**baseline.inputs(seed))
    if seed in (49, 199, 399):
        status = pathlib.Path("/proc/self/status").read_text()
        size = int(re.search(r"VmRSS:\\s+(\\d+)", status)[1]) // 1024
        print(f"\\nafter {seed + 1} tests: {size} MB")
"""


def leak(folder):
    case = encoder("right", 64, 4, 3, 16)
    case.write(folder)
    (folder / case.package / "test_port.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-qs"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    print("; ".join(re.findall(r"after .* MB", done.stdout)))
