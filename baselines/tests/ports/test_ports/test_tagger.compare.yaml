# A pytest-accuracy recording. To change it, run pytest --accuracy-record.
format: 1
written_by: pytest-accuracy 0.1.0
test: tests/ports/test_ports.py::test_tagger
check: compare
form: full
environment:
  runtime: torch
  model: Tagger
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
  weights_hash: b5685e39f599fd5c
  inputs_hash: b475570003240cc0
about:
  inputs:
    args.0: int64[2, 6]
    keep: bool[2, 6]
  outputs:
    tags: float32[2, 6, 5]
  calls: 17
  layers:
    embed: Embedding(num_embeddings=20, embedding_dim=8, padding_idx=None, max_norm=None, norm_type=2.0, scale_grad_by_freq=False, sparse=False, _weight=None, _freeze=False, device=None, dtype=None)
    mixers.*.norm (2 layers): LayerNorm(normalized_shape=(8,), eps=1e-05, elementwise_affine=True, bias=True, device=None, dtype=None)
    mixers.*.query (2 layers), mixers.*.key (2 layers), mixers.*.value (2 layers) and 2 more: Linear(in_features=8, out_features=8, bias=True, device=None, dtype=None)
    act: GELU(approximate='none')
    head: Linear(in_features=8, out_features=5, bias=True, device=None, dtype=None)
files:
- name: weights-a4b7fdd5bc4f1f69.safetensors
  bytes: 4964
  sha256: a4b7fdd5bc4f1f69af7942919b285292b3baa9427fe3b5fc0ad56fc87ad05cc2
- name: values-cdb03f4d87a9846d.safetensors
  bytes: 51068
  sha256: cdb03f4d87a9846d4f13439cb11cea6cab6457c4c2b5f12e49992ba18921f774
fingerprint: sha256:d5180d322389ff13
