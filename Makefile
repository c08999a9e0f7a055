PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export GLOG_v ?= 3

.PHONY: demo test test-all lint compat examples library zoo benchmarks

# Compiling on all cores is quicker than pip's way. A few files are for other versions of Python.
$(VENV)/installed: pyproject.toml requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --no-compile -r requirements-dev.txt -e .
	-$(BIN)/python -m compileall -qq -j 0 $(VENV)/lib
	touch $@

# mindone and mindcv ask for far more than these models need.
$(VENV)/examples: $(VENV)/installed examples/requirements.txt
	$(BIN)/pip install --quiet --no-deps mindone==0.5.0 mindcv==0.3.0
	$(BIN)/pip install --quiet -c requirements-dev.txt -r examples/requirements.txt
	touch $@

$(VENV)/library: $(VENV)/examples examples/library/requirements.txt
	$(BIN)/pip install --quiet --no-deps -r examples/library/requirements.txt
	touch $@

# The demo's port has faults, so success here is pytest's exit code for a failed test.
demo: $(VENV)/installed
	$(BIN)/pytest -q examples/demo; test $$? -eq 1 && grep -q '"validated"' out/report.json

# Many tests start a process, which under PYTHONDONTWRITEBYTECODE would compile the package again.
test: lint
	$(BIN)/python -m compileall -q -j 0 pytest_accuracy
	$(BIN)/pytest -q -n 2 --dist worksteal

test-all:
	ALL_CASES=1 $(MAKE) test

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

compat:
	.ci/compat

examples: $(VENV)/examples
	$(BIN)/pytest -rP examples/ports examples/exports examples/quantisation
	$(BIN)/pytest examples/checkpoints --accuracy-mode=fix; test $$? -eq 1

library: $(VENV)/library
	$(BIN)/pytest -q -n 2 examples/library

zoo: $(VENV)/installed
	ALL_CASES=1 $(BIN)/pytest -q -n 2 tests/test_zoo.py

benchmarks: $(VENV)/installed
	$(BIN)/python -m benchmarks.generated --seeds 0:2000
	$(BIN)/python -m benchmarks.generated --seeds 0:300 --edits
	$(BIN)/pip install --quiet -c requirements-dev.txt -r benchmarks/speed/requirements.txt
	$(BIN)/python benchmarks/speed/run.py
