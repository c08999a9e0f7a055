# A pytest-accuracy recording. To change it, run pytest --accuracy-record.
format: 1
written_by: pytest-accuracy 0.1.0
test: tests/ports/test_ports.py::test_classifier
check: compare
form: full
environment:
  runtime: torch
  model: Classifier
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
  weights_hash: b61a8783bd4ebdb0
  inputs_hash: '961ba789db1feab6'
about:
  inputs:
    args.0: float32[2, 3, 8, 8]
  outputs:
    output: float32[2, 3]
  calls: 8
  layers:
    conv1: Conv2d(in_channels=3, out_channels=4, kernel_size=(3, 3), stride=(2, 2), padding=(1, 1), dilation=(1, 1), groups=1, bias=False, padding_mode='zeros', device=None, dtype=None)
    bn1, bn2: BatchNorm2d(num_features=4, eps=1e-05, momentum=0.1, affine=True, track_running_stats=True, device=None, dtype=None, bias=True)
    conv2: Conv2d(in_channels=4, out_channels=4, kernel_size=(3, 3), stride=(1, 1), padding=(1, 1), dilation=(1, 1), groups=1, bias=False, padding_mode='zeros', device=None, dtype=None)
    relu: ReLU(inplace=True)
    fc: Linear(in_features=4, out_features=3, bias=True, device=None, dtype=None)
files:
- name: weights-0c5ec55986db191f.safetensors
  bytes: 2164
  sha256: '0c5ec55986db191fecdc1fc1e7dabd7a66efb215be96675c74f14468a56b4dee'
- name: values-1aa8a0d94e8f01d4.safetensors
  bytes: 15920
  sha256: '1aa8a0d94e8f01d424726625a65694dad4f5d753b9710bbb4d6e71a764c81277'
fingerprint: sha256:a83489318aca3044
