PYTHON ?= python3
BIN := .venv/bin

.PHONY: benchmark test lint study

benchmark: .venv/.installed
	$(BIN)/cardcoop benchmark $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

study: .venv/.installed
	$(BIN)/cardcoop study --out results/study --workers 2 $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed
