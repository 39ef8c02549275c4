PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench soak

# The example has one planted mistake, so finding it (status 1) is success.
demo: $(VENV)/.has-plot
	@$(BIN)/quod check examples/note.md; test $$? -eq 1

test: $(VENV)/.has-test
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadgroup

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.documents

soak: $(VENV)/.has-test
	$(BIN)/python -m tests.soak
	$(BIN)/python -m tests.soak --faults

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
