"""Makes MindSpore say that it runs on Ascend. Its kernels stay those of the CPU."""

from types import SimpleNamespace

import mindspore as ms

from pytest_accuracy.runtimes.mindspore import private


def as_if_on_ascend(monkeypatch, soc="ascend910b", precision_mode=""):
    chosen = SimpleNamespace(
        matmul_allow_hf32=str, conv_allow_hf32=str, precision_mode=lambda: precision_mode
    )
    find, settings = private.find, SimpleNamespace(get_instance=lambda: chosen)
    monkeypatch.setattr(private, "find", lambda n: settings if "Ascend" in n else find(n))
    monkeypatch.setattr(find("MSContext"), "get_ascend_soc_version", lambda _: soc)
    monkeypatch.setattr(ms, "get_current_device", lambda: ("Ascend", 2))
