"""The ``numrnn`` command. It parses arguments and prints results; the library does the rest."""

import sys
import warnings
from collections.abc import Sequence

from numrnn._support.arguments import choose
from numrnn.cli.output import keep_letters
from numrnn.cli.parser import COMMANDS, build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    keep_letters()
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        if words and not words[0].startswith("-"):
            words[0] = choose("command", words[0], COMMANDS)
        args = build_parser().parse_args(words)
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(
                f"numrnn: {message}", file=sys.stderr
            )
            return args.command(args) or 0
    except (ValueError, OSError, MemoryError) as error:
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}. Check the path." if named else error  # type: ignore[union-attr]
        print(f"numrnn: {str(message) or 'Out of memory.'}", file=sys.stderr)
        return 2
    except KeyboardInterrupt as interrupt:
        if not interrupt.args:  # one with a message has been shown already
            print("numrnn: interrupted.", file=sys.stderr)
        return 130
