PYTHON ?= python3
BIN := .venv/bin
PYTORCH_NOTE := They include PyTorch.$(if $(filter Linux,$(shell uname)), On Linux it is about \
  3 GB; docs/installing.md tells of a far smaller build.)

.PHONY: run help test lint bench quality screenshots train-setup

run: .venv/.app ## Open the app (installs no PyTorch)
	@$(BIN)/nplm-tui

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-12s %s\n", $$1, $$2}' Makefile

train-setup: .venv/.train ## Add PyTorch, for training

test: .venv/.test ## Run the tests
	$(BIN)/pytest -q --numprocesses=auto --maxprocesses=3 --dist=worksteal

lint: .venv/.dev ## Check style, types and imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev .venv/.bench ## Measure speed and memory, each beside a peer
	$(BIN)/python -m compileall -q nplm_tui
	$(BIN)/python -m benchmarks.speed

quality: .venv/.dev .venv/.bench ## Score the bundled model beside its peers: make quality DATA=folder
	$(BIN)/python -m benchmarks.quality $(DATA) $(OPTIONS)

screenshots: .venv/.dev ## Remake the pictures and the recording from the real app
	$(BIN)/python docs/screenshots.py
	$(BIN)/python docs/recording.py

# Makes .venv, unless the one there will do. One that a failed attempt left is replaced.
define VENV
@{ $(BIN)/python -c '$(CHECK_PYTHON)' && $(HAVE_PIP); } >/dev/null 2>&1 || { \
  $(PYTHON) -c '$(CHECK_PYTHON)' && echo "Making .venv" && $(PYTHON) -m venv --clear .venv; }
endef
HAVE_PIP := { $(BIN)/python -c 'import pip' || $(BIN)/python -m ensurepip; }
CHECK_PYTHON := import sys; sys.version_info >= (3, 11) or sys.exit("nplm-tui needs Python 3.11 \
  or later, and this is %d.%d. Name a newer one: make $(MAKECMDGOALS) PYTHON=python3.12" \
  % sys.version_info[:2])

$(BIN)/python: ;

.venv/.app: pyproject.toml $(BIN)/python
	$(VENV)
	@echo "Installing nplm-tui and its libraries into .venv. Later starts skip this."
	$(BIN)/python -m pip install --editable .
	@$(BIN)/python -m compileall -q nplm_tui
	@touch $@

.venv/.train .venv/.dev .venv/.bench: .venv/.%: pyproject.toml $(BIN)/python
	$(VENV)
	@echo "Installing the $* extras. $(PYTORCH_NOTE)"
	$(BIN)/python -m pip install --editable ".[$*]"
	@touch $@ .venv/.app

# Some machines have no PyTorch to install. There, the tests that need it are skipped.
.venv/.test: pyproject.toml $(BIN)/python
	$(VENV)
	@echo "Installing the dev extras. $(PYTORCH_NOTE)"
	$(BIN)/python -m pip install --editable ".[dev]" || \
	  { echo "Going on without PyTorch." && $(BIN)/python -m pip install --editable ".[test]"; }
	@touch $@ .venv/.app
