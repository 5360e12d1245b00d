PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test check

install: .venv/.installed

run: install
	$(BIN)/piiaudit app

test: .venv/.installed-dev
	$(BIN)/python -m pytest $(ARGS)

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

# The tests cover every masker, so they need every extra.
.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[transformers,aws,gcp,azure,cluster,dev]"
	touch $@ .venv/.installed
