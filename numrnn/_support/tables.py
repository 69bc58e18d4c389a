"""Rows of text that show as a table in a terminal, in a notebook and in Markdown."""

import html
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Table:
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        rows = [self.head, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows)]
        return "\n".join([*("  ".join(map(str.rjust, row, widths)) for row in rows), *self.notes])

    def _repr_html_(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{as_html(cell)}</{tag}>" for cell in cells) + "</tr>"

        rows = row(self.head, "th") + "".join(row(cells, "td") for cells in self.rows)
        return f"<table>{rows}</table>" + "".join(f"<p>{as_html(note)}</p>" for note in self.notes)

    def markdown(self) -> str:
        """The table, and then each note as a paragraph."""
        rows = [self.head, ["---"] * len(self.head), *self.rows]
        return "\n\n".join(["\n".join(f"| {' | '.join(row)} |" for row in rows), *self.notes])


def as_html(text: str) -> str:
    """``text`` as a notebook will show it. MathJax never pairs dollars from different elements."""
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
