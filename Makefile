PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
EXTENSION := python/oddgraph/_core.abi3.so
RUST := Cargo.toml Cargo.lock $(shell find rust -name '*.rs' -o -name Cargo.toml)

# PyO3 builds against the project's own interpreter.
export PYO3_PYTHON := $(abspath $(BIN)/python)

.PHONY: demo test test-pyg lint wheel test-wheel test-source bench papers clean

demo: $(EXTENSION)
	$(BIN)/oddgraph demo

test: lint
	cargo test --locked --quiet
	$(BIN)/pytest -q

# Apart, because PyTorch is a download of several gigabytes.
test-pyg: $(VENV)/.test-pyg $(EXTENSION)
	$(BIN)/pytest -q -k pyg

lint: $(VENV)/.test $(EXTENSION)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/stubtest --concise oddgraph._core
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets -- --deny warnings

# Zig links against the old glibc of manylinux2014, whatever this machine has.
wheel: $(VENV)/.wheel
	rm -rf dist
	PATH="$(abspath $(BIN)):$$PATH" maturin build --release --locked --quiet --out dist \
		--zig --compatibility manylinux2014
	$(BIN)/maturin sdist --out dist
	$(BIN)/abi3audit --strict dist/*.whl

test-wheel: wheel
	PYTHON=$(PYTHON) tests/try-install $(CURDIR)/dist/*.whl

# Apart, because each compiles the core afresh.
test-source: wheel
	PYTHON=$(PYTHON) tests/try-install $(CURDIR)/dist/*.tar.gz
	PYTHON=$(PYTHON) tests/try-install git+file://$(CURDIR)

bench: $(VENV)/.bench $(EXTENSION)
	$(BIN)/python benchmarks/detect_accuracy.py
	$(BIN)/python benchmarks/mixedad_accuracy.py
	$(BIN)/python benchmarks/scan_accuracy.py
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/shapes.py
	$(BIN)/python benchmarks/reading.py
	$(BIN)/python benchmarks/monitor_memory.py
	$(BIN)/python benchmarks/report_cost.py
	$(BIN)/python benchmarks/cluster.py

papers: $(VENV)/.bench $(EXTENSION)
	$(BIN)/python benchmarks/papers.py

clean:
	rm -rf $(VENV) target dist $(EXTENSION)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(EXTENSION): $(RUST) pyproject.toml $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.wheel: $(BIN)/pip
	$(BIN)/pip install --quiet abi3audit 'maturin[zig]>=1.9,<2'
	touch $@

# The packages of one extra in pyproject.toml. This builds the extension too, so it comes first.
$(VENV)/.%: pyproject.toml $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@ $(EXTENSION)
