"""Results made by hand, for the parts of fix mode that never see a model."""

import ast
import hashlib
from pathlib import Path

from pytest_accuracy.results.causes import Edit, Fix, RootCause
from pytest_accuracy.results.check import Environment
from pytest_accuracy.results.comparison import Comparison, Layer, Output

LIMIT = 1e-6


def edit_in(content, old, file="port.py", **fields):
    """An edit of the first expression that reads as `old`, layout aside."""
    wanted = ast.dump(ast.parse(old, mode="eval").body)
    nodes = [node for node in ast.walk(ast.parse(content)) if ast.dump(node) == wanted]
    node = min(nodes, key=lambda each: (each.lineno, each.col_offset))
    action = "set_arguments" if "arguments" in fields else "replace_expression"
    return Edit(
        file=file,
        line=node.lineno,
        sha256=hashlib.sha256(content).hexdigest(),
        span=(node.lineno, node.col_offset, node.end_lineno, node.end_col_offset),
        **{"action": action} | fields,
    )


def edit_of(path, old, **fields):
    return edit_in(Path(path).read_bytes(), old, **{"file": Path(path).name} | fields)


def cause(module, edits=(), **changes):
    fields = {"status": "validated", "confidence": 0.9, "domain": "model", "stage": "forward"}
    return RootCause(
        signature=module,
        summary=f"{module} is wrong.",
        target_modules=[module],
        checks=[f"With another value, the error of {module} goes."],
        fix=Fix(hint=f"Mend {module}.", edits=list(edits)),
        **fields | changes,
    )


def compared(norm, *, act=0.0, output=None, edits=(), weights="seeded"):
    """A comparison of two layers with these errors. None stands for NaN."""

    def holds(error):
        return error is not None and error <= LIMIT

    errors = {"norm": norm, "act": act}
    if output is None and None not in errors.values():
        output = norm + act
    faulty = [name for name, error in errors.items() if not holds(error)]
    return Comparison(
        verdict="fail" if faulty or not holds(output) else "pass",
        headline=f"{len(faulty)} wrong",
        baseline=Environment(runtime="torch", weights_hash=weights),
        layers=[
            Layer(
                module=name,
                target_module=name,
                status="ok" if holds(error) else "fault",
                own_error=error,
                limit=LIMIT,
            )
            for name, error in errors.items()
        ],
        outputs=[Output(name="logits", error=output, limit=LIMIT, within_limit=holds(output))],
        root_causes=[cause(name, edits if name == "norm" else ()) for name in faulty],
    )
