# A pytest-accuracy recording. To change it, run pytest --accuracy-record.
format: 1
written_by: pytest-accuracy 0.1.0
test: test_it.py::test_compact
check: compare
form: compact
environment:
  runtime: torch
  model: Net
  versions:
    torch: '2.13.0+cpu'
    python: '3.11.7'
    numpy: '1.26.4'
  devices:
  - cpu
  dtypes:
  - float32
  seed: 0
  switches:
    deterministic: 'False'
    threads: '1'
    torch.backends.mkldnn.matmul.fp32_precision: none
  weights_hash: '7fc16f4b310c6896'
  inputs_hash: f3389e05c04a5314
about:
  inputs:
    args.0: float32[2400, 4]
    mask: float32[3]
  outputs:
    output: float32[2400, 3]
  calls: 5
  layers:
    mix: Linear(in_features=4, out_features=4, bias=True, device=None, dtype=None)
    norm: BatchNorm1d(num_features=4, eps=1e-05, momentum=0.1, affine=True, track_running_stats=True, device=None, dtype=None, bias=True)
    drop: Dropout(p=0.1, inplace=False)
    head: Linear(in_features=4, out_features=3, bias=True, device=None, dtype=None)
files:
- name: values-17a4daf4fa47b069.safetensors
  bytes: 9752
  sha256: '17a4daf4fa47b069bd58678d9755478ac6a6654460995290382cbc32d0a31561'
fingerprint: sha256:2857c077081b6e97
