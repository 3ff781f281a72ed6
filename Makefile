BIN := .venv/bin
SCALE ?= 1

.PHONY: demo test lint bench

demo: .venv/base
	mkdir -p build
	$(BIN)/yiming translate -i examples/lakeside.geojson -o build/lakeside.csv
	head -n 12 build/lakeside.csv

test: .venv/dev
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ifdef DATA
bench: .venv/bench
	@$(BIN)/python benchmarks/speed.py --data "$(DATA)" --scale $(SCALE) $(ONLY)
else
bench:
	$(error run make bench DATA=folder; the folder holds places/, maps/ and mt/, as docs/speed.md lists them)
endif

.venv/base: pyproject.toml
	python3 -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet -e '.[models,ray,dev]'
	touch $@

.venv/bench: .venv/dev
	$(BIN)/pip install --quiet phonetisaurus==0.3.0
	touch $@
