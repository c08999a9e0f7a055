operators:
  matmul:
    inputs: {x: "... m k", y: "k n"}
    torch: torch.matmul(x, y)
    mindspore: ops.matmul
    mint: mint.matmul
  matmul_vector:
    inputs: {x: "m k", y: "k"}
    torch: torch.matmul(x, y)
    mindspore: ops.matmul
    mint: mint.matmul
  mm:
    inputs: {x: "m k", y: "k n"}
    torch: torch.mm(x, y)
    mindspore: ops.mm
    mint: mint.mm
  bmm:
    inputs: {x: "b m k", y: "b k n"}
    torch: torch.bmm(x, y)
    mindspore: ops.bmm
    mint: mint.bmm
  addmm:
    inputs: {x: "m k", y: "k n", bias: "m n"}
    torch: torch.addmm(bias, x, y, beta=0.5, alpha=2)
    mindspore: ops.addmm
    mint: mint.addmm
  baddbmm:
    inputs: {x: "b m k", y: "b k n", bias: "b m n"}
    torch: torch.baddbmm(bias, x, y)
    mindspore: ops.baddbmm
    mint: mint.baddbmm
  outer:
    inputs: {x: "m", y: "n"}
    torch: torch.outer(x, y)
    mindspore: ops.outer
    mint: mint.outer
  einsum:
    inputs: {x: "b m k", y: "b n k"}
    torch: torch.einsum("bmk,bnk->bmn", x, y)
    mindspore: ops.einsum
    mint: mint.einsum
  linear:
    inputs: {x: "... k", weight: "n k", bias: "n"}
    torch: F.linear(x, weight, bias)
    mindspore: ops.dense
    mint: mint.nn.functional.linear
  Linear:
    inputs: {x: "b ... 6"}
    torch: nn.Linear(6, 5)(x)
    mindspore: nn.Dense
