PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint benchmark

# The second command has to fail with status 1: the faulty twin misses its deadline.
demo: $(VENV)/.installed
	$(BIN)/nqc2ta samples/sort.nqc --check samples/props.q
	$(BIN)/nqc2ta samples/sort_busy.nqc --env samples/sort.env.xta --check samples/props.q; test $$? = 1

test: $(VENV)/.installed-dev
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

benchmark: $(VENV)/.installed
	$(BIN)/python -m benchmarks.whole_runs
	$(BIN)/python -m benchmarks.engine

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
