"""msProbe on the same pair: a tensor dump of each side at module level, then its comparison."""

import json

from pairs import built, encoder, plain_passes, size_of, timed


def msprobe(folder):
    import mindspore
    import torch

    # Its statistics call `mint.norm`, which has no CPU kernel.
    mindspore.mint.norm = lambda tensor: tensor.square().sum().sqrt()
    import msprobe.mindspore
    import msprobe.pytorch
    from msprobe.mindspore.compare.ms_compare import ms_compare

    baseline, target, inputs = pair = built(encoder(), folder)
    plain, _ = timed(lambda: plain_passes(*pair))
    out = folder / "dumps"
    out.mkdir()
    (out / "names.yaml").write_text("Dense: Linear\n")

    def dump(adapter, model, tensor, side):
        settings = {"task": "tensor", "level": "L0", "dump_path": str(out / side)}
        (out / f"{side}.json").write_text(json.dumps(settings))
        debugger = adapter.PrecisionDebugger(config_path=str(out / f"{side}.json"))
        debugger.start(model=model)
        with torch.no_grad():
            model(*map(tensor, inputs.values()))
        debugger.stop()
        debugger.step()
        return str(next((out / side).glob("step0/*/dump.json")))

    def dump_and_compare():
        paths = {
            "bench_path": dump(msprobe.pytorch, baseline, torch.from_numpy, "baseline"),
            "npu_path": dump(msprobe.mindspore, target, mindspore.Tensor, "target"),
        }
        ms_compare(paths, str(out / "result"), cell_mapping=str(out / "names.yaml"))

    seconds, _ = timed(dump_and_compare, repeats=1)  # Its debuggers serve once in a process.
    print(
        f"msProbe: {seconds:.1f} s, {seconds / plain:.1f} times the plain passes ({plain:.2f} s); "
        f"wrote {size_of(out) / 1e6:.0f} MB"
    )
