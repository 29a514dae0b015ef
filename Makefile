PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[all]"
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

demo: .venv/installed
	$(BIN)/mkdocs build --strict --config-file examples/mkdocs/mkdocs.yml
	@cat examples/mkdocs/site/sitemap.xml
	cd examples/pelican && ../../$(BIN)/pelican --fatal warnings
	@cat examples/pelican/output/sitemap.xml

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)
