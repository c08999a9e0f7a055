"""Plants one fault at a time in an ONNX export of all-MiniLM-L6-v2, and prints what this plugin and
`torch.onnx.verification` each make of it, with the CPU time that they take.
"""

import time

import numpy as np
import onnx_ir as ir
import torch
import transformers
from torch.onnx.verification import verify_onnx_program

from pytest_accuracy import Accuracy, AccuracyError

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["The export was made last week.", "Is it still right?"]
PEER_LIMIT = 1e-4
"""The peer gives no verdict, so an absolute difference above this counts as one that it shows."""


def attribute(operator, make, name, value):
    def plant(graph):
        node = [each for each in graph if each.op_type == operator][3]
        before, node.attributes[name] = node.attributes[name], make(name, value)
        return lambda: node.attributes.add(before)

    return plant


def transposed_weight(graph):
    operands = (each.inputs[1] for each in graph if each.op_type == "MatMul")
    weight = [each for each in operands if each.const_value and each.shape == (384, 384)][9]
    before = weight.const_value
    weight.const_value = ir.tensor(np.ascontiguousarray(before.numpy().T), name=weight.name)
    return lambda: setattr(weight, "const_value", before)


FAULTS = {
    "none": lambda graph: lambda: None,
    "eps": attribute("LayerNormalization", ir.AttrFloat32, "epsilon", 1e-5),
    "gelu": attribute("Gelu", ir.AttrString, "approximate", "tanh"),
    "weight": transposed_weight,
    "axis": attribute("Softmax", ir.AttrInt64, "axis", 2),
}


def ours(model, program, tokens):
    try:
        return Accuracy(baseline=model, target=program).compare(**tokens).headline
    except AccuracyError as error:
        return "; ".join(f"{each.standing}: {each.summary}" for each in error.result.root_causes)


def peer(_model, program, tokens, inner=False):
    program.release()
    values = verify_onnx_program(program, kwargs=tokens, compare_intermediates=inner)
    over = [each.name for each in values if each.max_abs_diff > PEER_LIMIT]
    return f"{len(over)} of {len(values)} values differ: {over[:3]}"


def inner(model, program, tokens):
    """It builds a session for each value, which takes minutes."""
    return peer(model, program, tokens, inner=True)


def main():
    model = transformers.AutoModel.from_pretrained(NAME).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    tokens = dict(tokenizer(TEXTS, padding=True, return_tensors="pt"))
    program = torch.onnx.export(model, (), kwargs=tokens, verbose=False)
    for name, plant in FAULTS.items():
        undo = plant(program.model.graph)
        for tool in (ours, peer, inner) if name == "axis" else (ours, peer):
            began = time.process_time()
            found = tool(model, program, tokens)
            print(
                f"{name:7}{tool.__name__:6}{time.process_time() - began:5.1f} s  {found}",
                flush=True,
            )
        undo()


if __name__ == "__main__":
    main()
