PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv --quiet
# The tests start Python thousands of times. Where PYTHONDONTWRITEBYTECODE is set, as in many
# containers, each would compile all that it imports. uv compiles only on request, and never our
# editable checkout.
export UV_COMPILE_BYTECODE := 1
COMPILE := -m compileall -q shared mkdocs_sitemapng pelican_sitemapng
PYTEST := -m pytest --numprocesses auto --dist worksteal $(PYTEST_FLAGS)

# What runs again on the lowest versions: the engine, and each plugin in its bare host.
CORE_TESTS := tests/audit tests/cli tests/engine tests/providers tests/web \
	tests/hosts/test_mkdocs.py tests/hosts/test_pelican.py tests/hosts/test_sphinx.py \
	tests/hosts/test_pelican_neighbours.py::test_autoreload_recovers_from_a_failed_build_and_from_our_own_error

.PHONY: demo env test test-lowest lint docs bench

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(UV) pip install --python .venv --editable ".[all]"
	touch $@

# Pelican holds Pygments at a release that Material and Zensical have left behind. So it has an
# environment of its own, and .venv has only a link to its command.
.venv/installed-dev: .venv/installed .venv-pelican/installed $(wildcard requirements-*.txt)
	echo pelican > .venv/excluded.txt
	$(UV) pip install --python .venv --exact --upgrade --excludes .venv/excluded.txt \
		--overrides requirements-overrides.txt \
		--editable ".[all]" -r requirements-dev.txt -r requirements-lint.txt \
		-r requirements-mkdocs.txt
	ln -sf ../../.venv-pelican/bin/pelican $(BIN)/pelican
	touch $@

.venv-pelican/installed: pyproject.toml requirements-pelican.txt | $(BIN)/uv
	$(UV) venv --clear --python $(BIN)/python .venv-pelican
	$(UV) pip install --python .venv-pelican --upgrade --editable ".[all]" -r requirements-pelican.txt
	touch $@

# The lowest release of each dependency that pyproject.toml allows and that has a wheel.
.venv-lowest/installed: pyproject.toml requirements-dev.txt | $(BIN)/uv
	$(UV) venv --clear --python $(BIN)/python .venv-lowest
	$(UV) pip compile --python .venv-lowest --resolution lowest-direct --only-binary :all: \
		--extra all pyproject.toml --output-file .venv-lowest/versions.txt
	$(UV) pip install --python .venv-lowest --constraints .venv-lowest/versions.txt \
		--editable ".[all]" -r requirements-dev.txt
	touch $@

env: .venv/installed-dev

demo: .venv/installed
	$(BIN)/mkdocs build --strict --config-file examples/mkdocs/mkdocs.yml
	@cat examples/mkdocs/site/sitemap.xml
	cd examples/pelican && ../../$(BIN)/pelican --fatal warnings
	@cat examples/pelican/output/sitemap.xml

test: env
	$(BIN)/python $(COMPILE)
	$(BIN)/python $(PYTEST)

test-lowest: .venv-lowest/installed
	.venv-lowest/bin/python $(COMPILE)
	.venv-lowest/bin/python $(PYTEST) -m "not browser" $(CORE_TESTS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: env
	$(BIN)/mkdocs build --strict

bench: env
	$(BIN)/python -m benchmarks $(ONLY)
