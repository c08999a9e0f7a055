# A pytest-accuracy recording. To change it, run pytest --accuracy-record.
format: 1
written_by: pytest-accuracy 0.1.0
test: test_it.py::test_train
check: train
form: full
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
  inputs_hash: '2d06800538d394c2'
about:
  losses:
  - 2.234526
  - 0.5688863
  layers:
    mix: Linear(in_features=4, out_features=4, bias=True, device=None, dtype=None)
    norm: BatchNorm1d(num_features=4, eps=1e-05, momentum=0.1, affine=True, track_running_stats=True, device=None, dtype=None, bias=True)
    drop: Dropout(p=0.1, inplace=False)
    head: Linear(in_features=4, out_features=3, bias=True, device=None, dtype=None)
files:
- name: weights-6d55109293be07d6.safetensors
  bytes: 860
  sha256: '6d55109293be07d6bfe2c4d6518c5cc515174f7aef9a3f1a40544ecf82fc1d31'
- name: values-fdb0162ac1950f85.safetensors
  bytes: 21352
  sha256: fdb0162ac1950f857f16f22386ee53dd5a87947470c22fcd29f08e8ca2aff3a4
fingerprint: sha256:8b49f2cff4080c3e
