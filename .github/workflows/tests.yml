name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PYTHON: python
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
        run: make lint
      # Each of these systems has PyTorch, so a run that went on without it is a failure.
      - name: Test
        if: runner.os != 'Windows'
        run: make test && .venv/bin/python -c "import torch"
      - name: Test on Windows
        if: runner.os == 'Windows'
        shell: cmd
        run: call .\make test && .venv\Scripts\python -c "import torch"
