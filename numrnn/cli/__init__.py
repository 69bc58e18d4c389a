"""The ``numrnn`` command. It parses arguments and prints results; the library does the rest."""

import io
import sys
import warnings
from collections.abc import Sequence

from numrnn.cli.parser import build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show ∂
    args = build_parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(
                f"numrnn: {message}", file=sys.stderr
            )
            return args.command(args) or 0
    except (ValueError, OSError, MemoryError) as error:
        print(f"numrnn: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        print(f"numrnn: interrupted. {interrupt}".rstrip(), file=sys.stderr)
        return 130
