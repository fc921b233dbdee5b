name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  style-and-docs:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: scripts/python -m ruff check .
      - run: scripts/python -m ruff format --check .
      - run: scripts/python -m mypy
      - run: .venv/bin/lint-imports
      - run: scripts/docs

  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: astral-sh/setup-uv@v7
      - run: scripts/lowest -q
        env:
          UV_TORCH_BACKEND: cpu

  tests-and-gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # the tests compare the interface with the last release's
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: LaTeX, for the report's tests
        run: sudo apt-get update && sudo apt-get install --no-install-recommends texlive-latex-recommended lmodern
      - name: Tests
        run: scripts/test -q
      - name: Regression gate
        run: scripts/gate
      - name: Show the comparison
        if: ${{ !cancelled() && hashFiles('results/gate/gate.md') != '' }}
        run: cat results/gate/gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: gate-${{ matrix.python }}
          path: results/gate
