"""What the commands share in showing results."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from numrnn._support.arguments import choose
from numrnn._support.files import check_destination


def show(args: Namespace, for_people: object, for_programs: Any) -> None:
    """Print the one or, under --json, the other."""
    print(json.dumps(for_programs) if args.json else for_people)


def check_picture(path: str) -> None:
    """Check that a picture could be written there, before the work that it shows."""
    from matplotlib.backend_bases import FigureCanvasBase

    check_destination(path)
    formats = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # which needs LaTeX
    choose("picture format", Path(path).suffix[1:], sorted(formats))
