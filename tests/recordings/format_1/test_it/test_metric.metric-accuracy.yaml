# A pytest-accuracy recording. To change it, run pytest --accuracy-record.
format: 1
written_by: pytest-accuracy 0.1.0
test: test_it.py::test_metric
check: metric
form: full
scores:
  accuracy/all: 1.0
  accuracy/few: 0.5
files:
- name: values-a1ddb8b963326293.safetensors
  bytes: 560
  sha256: a1ddb8b963326293f13d9cba92880ade6d5643b5171885584a47607419d69786
fingerprint: sha256:450f3bd547444674
