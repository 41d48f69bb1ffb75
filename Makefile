PYTHON ?= python3
BIN := .venv/bin

.PHONY: run help test lint bench quality screenshots train-setup

run: .venv/.app ## Open the app (installs no PyTorch)
	@$(BIN)/nplm-tui

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' Makefile

train-setup: .venv/.train ## Add PyTorch, for training

test: .venv/.dev ## Run the tests
	$(BIN)/pytest -q

lint: .venv/.dev ## Check style, types and imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev ## Measure speed and memory, each beside a peer
	$(BIN)/python -m compileall -q nplm_tui
	$(BIN)/python -m benchmarks.speed

quality: .venv/.dev .venv/.bench ## Score the bundled model beside its peers: make quality DATA=folder
	$(BIN)/python -m benchmarks.quality $(DATA) $(OPTIONS)

screenshots: .venv/.dev ## Remake the pictures and the recording from the real app
	$(BIN)/python docs/screenshots.py
	$(BIN)/python docs/recording.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@$(BIN)/python -m compileall -q nplm_tui
	@touch $@

.venv/.train .venv/.dev .venv/.bench: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@ .venv/.app
