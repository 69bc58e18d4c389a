"""Pictures on disk, whole or not at all."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from numrnn._support.arguments import choose
from numrnn._support.files import FilePath, check_destination, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def check_picture(path: FilePath) -> None:
    """Check that a picture could be written there, before the work that it shows."""
    check_destination(path)
    _format(path)


def check_film(path: FilePath) -> None:
    """Check that a GIF could be written there."""
    check_destination(path)
    choose("format of film", Path(path).suffix[1:], ["gif"])


def save_picture(figure: Figure, path: FilePath, dpi: int = 130) -> None:
    """Write ``figure`` in the format that the suffix of ``path`` names."""
    with replacing(path) as partial:
        figure.savefig(partial, format=_format(path), dpi=dpi)


def _format(path: FilePath) -> str:
    from matplotlib.backend_bases import FigureCanvasBase

    formats = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # which needs LaTeX
    return choose("picture format", Path(path).suffix[1:], sorted(formats))
