# Each target sets up its own virtual environment on first use.
PYTHON ?= python3

.PHONY: demo test lessons handout bench

demo: .venv/installed
	.venv/bin/numrnn demo

test: .venv-dev/installed
	.venv-dev/bin/ruff check
	.venv-dev/bin/ruff format --check
	.venv-dev/bin/mypy
	@# One BLAS thread for each process, since threads that fight for a core are very slow.
	OPENBLAS_NUM_THREADS=1 .venv-dev/bin/pytest --numprocesses=auto -m ""

lessons: .venv-lessons/installed
	.venv-lessons/bin/jupyter lab lessons

handout: .venv-lessons/installed
	.venv-lessons/bin/python lessons/notebooks.py --handout handout

bench: .venv-bench/installed
	.venv-bench/bin/python benchmarks/speed/ratios.py

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.PRECIOUS: .venv-%/installed
.venv-%/installed: setup.cfg
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/pip install --quiet --editable ".[$*]"
	touch $@
