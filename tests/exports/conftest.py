from functools import cache

import pytest
import torch

from tests.exports.nets import IDS, IMAGES, Encoder, built


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """The path of a model's ONNX file, from torch's exporter or from its older one."""
    folder = tmp_path_factory.mktemp("onnx")

    @cache
    def export(kind, dynamo):
        path = folder / f"{kind.__name__}-{dynamo}.onnx"
        example, names = (IDS, ["hidden", "logits"]) if kind is Encoder else (IMAGES, None)
        sizes = {"dynamic_axes": {"ids": [0, 1]}, "input_names": ["ids"]} if names else {}
        torch.onnx.export(
            built(kind),
            (torch.tensor(example),),
            path,
            dynamo=dynamo,
            output_names=names,
            **({"verbose": False} if dynamo else sizes),
        )
        return path

    return export
