# `make wheel` writes the Python package to $(BUILD)/python. `make test-python` installs that in a temporary folder,
# tests it there and checks its types, with a Python from conda-forge.
PYTHON ?= python3
TESTING_PYTHON = packaging/scripts/conda-prefix python 3.12 cffi numpy pandas polars arviz-base setuptools pip mypy \
    pandas-stubs types-cffi types-setuptools

.PHONY: wheel test-python
wheel: libraries
	rm -rf $(BUILD)/python python/build
	BMOD_BUILD=$(BUILD) MAKEFLAGS= $(PYTHON) -m pip wheel --quiet --no-deps $(PIP_FLAGS) --wheel-dir $(BUILD)/python ./python

test-python: all libraries
	python=$$($(TESTING_PYTHON))/bin/python && site=$$(mktemp -d) && trap 'rm -rf "$$site"' EXIT && \
	    $(MAKE) wheel PYTHON=$$python PIP_FLAGS=--no-build-isolation && \
	    $$python -m pip install --quiet --root-user-action ignore --no-deps --no-index --target $$site $(BUILD)/python/*.whl && \
	    BMOD=$(abspath $(BUILD))/bmod PYTHONPATH=$$site $$python -B -m unittest discover --start-directory tests/python && \
	    $$python -m mypy --strict --cache-dir $(BUILD)/python-types python/bmod python/setup.py
