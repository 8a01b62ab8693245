VENV := .venv
BIN := $(VENV)/bin
PINS := envs/requirements.txt envs/requirements-dev.txt

# The first Python that is supported, or else python3, which will say what is wrong.
IS_SUPPORTED = $(shell $(python) envs/supported.py >/dev/null 2>&1 && echo $(python))
PYTHON ?= $(firstword $(foreach python,python3 python3.13 python3.12 python3.11 python3.14,$(IS_SUPPORTED)) python3)

# In the CPU install, $(VENV) stands on a conda environment inside it, which has Python and torch.
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
CPU_BASE := $(VENV)/conda
IS_CPU := $(wildcard $(CPU_BASE))
TORCH := '^(torch|torchvision|triton|cuda-.*|nvidia-.*)=='
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-compile --no-deps
INSTALL_LINES := $(PIP_INSTALL) --requirement /dev/stdin

.PHONY: install install-torch install-rest install-cpu tools demo test test-slurm browser
.PHONY: lint lint-types lint-rest format pins conda-file check-platforms

install: $(VENV)/installed

# It is all compiled, or where Python may not cache bytecode every job would do that again.
# A few libraries hold files for other Pythons, which fail to compile.
$(VENV)/installed: $(PINS) pyproject.toml $(if $(IS_CPU),$(CPU_BASE)/installed)
ifeq ($(IS_CPU),)
	@$(PYTHON) envs/supported.py
	$(PYTHON) -m venv $(VENV)
	@$(MAKE) --no-print-directory --jobs 2 install-torch install-rest
else
	$(CPU_BASE)/bin/python -m venv --system-site-packages $(VENV)
	grep -vE $(TORCH) envs/requirements.txt | $(INSTALL_LINES)
endif
	$(PIP_INSTALL) --editable .
	$(BIN)/python -m compileall -qq -j0 -x '/tests?/' $(VENV)/lib src || true
	touch $@

# The pins are complete, so two halves can be unpacked side by side.
install-torch:
	grep -hE $(TORCH) $(PINS) | sort -u | $(INSTALL_LINES)

install-rest:
	grep -hvE $(TORCH) $(PINS) | sort -u | $(INSTALL_LINES)

# The CPU install gets the tools for testing only once they are used.
tools: install
ifneq ($(IS_CPU),)
	@$(MAKE) --no-print-directory install-rest
endif

install-cpu: $(CPU_BASE)/installed
	@$(MAKE) --no-print-directory install

$(CPU_BASE)/installed: envs/cpu.yaml
	@$(PYTHON) envs/supported.py --any-python
	@[ -n "$(CONDA)" ] || { echo "The CPU install needs conda, mamba or micromamba on the PATH." >&2; exit 1; }
	@[ -d $(CPU_BASE) ] || [ ! -e $(BIN) ] || { echo "$(VENV) holds another install. Remove it first." >&2; exit 1; }
	rm -rf $(CPU_BASE) && mkdir -p $(CPU_BASE)
	$(CONDA) env create --quiet --yes --prefix "$(abspath $(CPU_BASE))" --file envs/cpu.yaml
	touch $@

demo: install
	$(BIN)/beachlapse demo demo

test: tools
	@$(MAKE) --no-print-directory --jobs 2 lint-types lint-rest browser
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The report is tested in Debian's chromium. Where that cannot be installed, those tests skip.
browser:
	@command -v chromium >/dev/null || ! command -v apt-get >/dev/null || [ "$$(id -u)" != 0 ] || \
		{ apt-get update -qq && apt-get install -qq --no-install-recommends chromium >/dev/null; }

# As root. The backbones are fetched first, because the daemons and their jobs get no network.
test-slurm: tools
	$(BIN)/python -c "from beachlapse.learning import pretrained; [pretrained.locate(name) for name in (pretrained.DINOV2_SMALL, pretrained.DINOV2_BASE, pretrained.RESNET_18)]"
	BEACHLAPSE_TEST_SLURM=1 tests/slurm.sh $(BIN)/pytest tests/workflow/test_slurm.py

lint: tools
	@$(MAKE) --no-print-directory --jobs 2 lint-types lint-rest

lint-types:
	$(BIN)/mypy

lint-rest:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

format: tools
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format --quiet
	$(BIN)/snakefmt Snakefile rules

config.yaml: $(wildcard src/beachlapse/config/*.py) | install
	$(BIN)/python -m beachlapse.config.defaults > $@

# Needs uv. It keeps the versions that are pinned; add PIN=--upgrade to move them.
COMPILE = uv pip compile --no-header --no-annotate --quiet
COMPILE_FOR_ALL = $(COMPILE) pyproject.toml --universal --python-version 3.11 --constraints envs/constraints.txt $(PIN)
pins:
	$(COMPILE_FOR_ALL) --output-file envs/requirements.txt
	$(COMPILE_FOR_ALL) --extra dev --constraints envs/requirements.txt --output-file envs/requirements-dev.txt
	@$(MAKE) --no-print-directory conda-file

# Snakemake copies this file alone to where it builds the environment, so the pins must be inside it.
conda-file:
	{ sed '/- pip:/q' envs/beachlapse.yaml; sed 's/^/      - /' envs/requirements.txt; } > envs/beachlapse.new
	mv envs/beachlapse.new envs/beachlapse.yaml

# Needs uv. Resolves the pins from wheels, for the oldest system of each kind that envs/supported.py accepts.
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin
PURE_PYTHON := --no-binary connection-pool --no-binary spectral
check-platforms:
	@for platform in $(PLATFORMS); do for python in 3.11 3.12 3.13 3.14; do \
		compiled=; [ $$python != 3.14 ] || compiled="--no-binary immutables"; \
		MACOSX_DEPLOYMENT_TARGET=14.0 $(COMPILE) $(PINS) --python-platform $$platform --python-version $$python \
			--only-binary :all: $(PURE_PYTHON) $$compiled >/dev/null || { echo "$$platform, Python $$python: fails"; exit 1; }; \
		echo "$$platform, Python $$python: resolves"; \
	done; done
