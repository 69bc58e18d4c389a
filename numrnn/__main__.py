"""``python -m numrnn`` is the ``numrnn`` command."""

from numrnn.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
