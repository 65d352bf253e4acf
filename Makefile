PROFILE ?= paper
PYTHON ?= python$(shell cat .python-version)
JOBS ?= 2
# On Linux, PyPI's PyTorch brings about 3 GB of CUDA packages, which only a GPU can use.
CPU_TORCH ?= https://download.pytorch.org/whl/cpu

export PATH := $(CURDIR)/.venv/bin:$(PATH)
STAGE := _build/source
RUNS := $(CURDIR)/_build/runs
SHOWN := $(CURDIR)/_build/shown
# The two that other chapters share rows with go first.
CHAPTERS := main_results prediction_results readings ablations sensitivity beyond_detection asking \
	co_teaching shift ood_split temporal_shift pseudo_label_noise compute_cost beyond_prediction \
	natural_shift scoring_audit prediction_cost your_method your_data speed defaults

ifeq ($(filter $(PROFILE),paper quick),)
$(error PROFILE must be paper or quick)
endif
ifeq ($(PROFILE),quick)
EXECUTE := TCAD_TCL_RUNS="$(RUNS)" TCAD_TCL_JOBS=1
endif

.PHONY: install book test check reproduce benchmarks weigher
install: .venv/installed

# An environment that another Python made starts again.
.venv/installed: pyproject.toml constraints.txt .python-version
	@$(PYTHON) -V | grep -F "Python $$(cat .python-version)." || \
		{ echo "Set PYTHON to a Python $$(cat .python-version)."; exit 1; }
	test "$$(.venv/bin/python -V 2>&1)" = "$$($(PYTHON) -V)" || $(PYTHON) -m venv --clear .venv
ifeq ($(shell uname -s)$(shell command -v nvidia-smi),Linux)
	.venv/bin/pip install --quiet --constraint constraints.txt --no-deps --retries 0 \
		--index-url $(CPU_TORCH) torch || echo "PyTorch's CPU build is out of reach; using PyPI's."
endif
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@

# Always from clean: an incremental build misses warnings.
book: install
	rm -rf _build
	mkdir -p $(STAGE)/notebooks
	cp -R _config.yml _toc.yml book $(STAGE)
	$(MAKE) --no-print-directory -j $(JOBS) $(CHAPTERS:%=$(STAGE)/notebooks/%.ipynb)
	.venv/bin/jupyter-book build $(STAGE) --path-output . --warningiserror --keep-going --quiet
	mkdir _build/html/files
	cp notebooks/*.ipynb "$(SHOWN)"/*.csv _build/html/files

$(STAGE)/notebooks/%.ipynb: notebooks/%.ipynb
	$(EXECUTE) TCAD_TCL_RECORD="$(SHOWN)" TCAD_TCL_EXPORT=_build/exports/$* \
		.venv/bin/papermill $< $@ -p profile $(PROFILE) --no-progress-bar --log-level ERROR

test: install
	.venv/bin/ruff check
	.venv/bin/ruff format --check --quiet
	.venv/bin/mypy
	.venv/bin/pytest --quiet --numprocesses $(JOBS)

# Leaves the `paper` book in _build/html. Needs Chromium.
check: install
	$(MAKE) book PROFILE=quick
	TCAD_TCL_RUNS="$(RUNS)" .venv/bin/python -m tcad_tcl.study --profile quick
	.venv/bin/pytest --quiet -m site
	$(MAKE) book PROFILE=paper
	.venv/bin/pytest --quiet --numprocesses $(JOBS) -m 'site or install'

reproduce: install
	.venv/bin/python -m tcad_tcl.study

benchmarks: install
	.venv/bin/python -m benchmarks

weigher: install
	.venv/bin/python -m weigher
