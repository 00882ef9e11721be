PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test bounds lint benchmark

# The second command has to fail with status 1: the faulty twin misses its deadline.
demo: $(VENV)/.installed
	$(BIN)/nqc2ta samples/sort.nqc --check samples/props.q
	$(BIN)/nqc2ta samples/sort_busy.nqc --env samples/sort.env.toml --check samples/props.q; test $$? = 1

# The engine is compiled first, or each of pytest's processes would do it.
test: $(VENV)/.installed-dev
	$(BIN)/python -c 'from checker.engine.warm_up import warm_up; warm_up(None)'
	$(BIN)/pytest --numprocesses auto --dist worksteal

# An index out of bounds in a kernel is silent otherwise.
bounds: $(VENV)/.installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest tests/checker/engine tests/checker/test_against_oracle.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

benchmark: $(VENV)/.installed
	$(BIN)/python -m benchmarks.whole_runs
	$(BIN)/python -m benchmarks.sweep
	$(BIN)/python -m benchmarks.engine
	$(BIN)/python -m benchmarks.queries

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) '.[all,dev]'
	touch $@
