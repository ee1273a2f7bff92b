PYTHON ?= python3
BIN := .venv/bin
LEDGER_TESTS := tests/ledger tests/runner tests/gate tests/workspace tests/labelling tests/web tests/calibrate/test_live.py

.PHONY: demo test test-postgres lint docs bench install

demo: .venv/product
	$(BIN)/trueup demo

test: .venv/tools
	$(BIN)/pytest -n auto --dist worksteal

# Needs Debian's postgresql package. pg_virtualenv starts a throw-away server on this machine.
test-postgres: .venv/tools
	TRUEUP_TEST_POSTGRES=postgresql:///postgres pg_virtualenv $(BIN)/pytest -n auto --dist worksteal $(LEDGER_TESTS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check src tests benchmarks action
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/tools
	$(BIN)/python -m trueup.cli.reference > docs/commands.md

bench: .venv/tools
	$(BIN)/python benchmarks/speed/beside_peers.py

install: .venv/tools

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/tools: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@ .venv/product
