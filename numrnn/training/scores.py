"""A table of results, with a row for each seed."""

import html
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from numrnn.arrays import Array
from numrnn.inference import task_of
from numrnn.model import Model
from numrnn.tasks import CountedLanguage, Language
from numrnn.training.evaluation import REACH_LIMIT, accepted, accuracy, reach


class Scores(Mapping[str, Any]):
    """``scores["51-102"]`` is each seed's accuracy on that set, from 0 to 1.

    It prints as a table, in a terminal and in a notebook, with accuracies in per cent.
    """

    def __init__(
        self, model: Model, columns: Mapping[str, Any], diverged: Sequence[int] = ()
    ) -> None:
        self.seeds = model.seeds
        self.columns = dict(columns)
        self.diverged = list(diverged)

    def __getitem__(self, name: str) -> Any:
        if name not in self.columns:
            raise KeyError(f"No score {name!r}. Choose from: {', '.join(self.columns)}.")
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def median(self, name: str) -> float:
        """The median of one score over the seeds."""
        return float(np.median(self[name]))

    def as_list(self) -> list[dict[str, Any]]:
        """Each score as plain values, for JSON."""
        return [
            {"name": name, "per_seed": np.atleast_1d(values).tolist(), "median": self.median(name)}
            for name, values in self.items()
        ]

    def __repr__(self) -> str:
        table = self._table()
        widths = [max(map(len, column)) for column in zip(*table)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in table)

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            return (
                "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"
            )

        head, *body = self._table()
        return f"<table>{row(head, 'th')}{''.join(row(cells, 'td') for cells in body)}</table>"

    def _table(self) -> list[list[str]]:
        labels = [
            f"{seed} (diverged)" if seed in self.diverged else str(seed) for seed in self.seeds
        ]
        summaries: dict[str, Any] = {"median": np.median, "max": np.max} if len(labels) > 1 else {}
        columns = [["seed", *labels, *summaries]]
        for name, values in self.items():
            numbers = [*np.atleast_1d(values), *(summary(values) for summary in summaries.values())]
            show = show_reach if np.asarray(values).dtype.kind == "i" else show_accuracy
            columns.append([name, *map(show, numbers)])
        return [list(row) for row in zip(*columns)]


def show_accuracy(share: Any) -> str:
    """Per cent, in which 100 means no error at all."""
    return f"{min(share, 0.9999) if share < 1 else 1:.2%}"


def show_reach(n: Any) -> str:
    """A reach, marked where the search stopped before any error."""
    return f"{n:g}" + "+" * int(n >= REACH_LIMIT)


def evaluate(model: Model, words: Sequence[str] | None = None, data_seed: int = 0) -> Scores:
    """Score a model on every set of its task, or on your own ``words``.

    Among your own, the words of the language are scored by their accuracy. Other strings
    have no targets, and are scored by the share that the network rejects.
    """
    task = task_of(model)
    columns: dict[str, Array] = {}
    if words is None:
        columns |= {name: accuracy(model, task.words(name, data_seed)) for name in task.sets}
        if isinstance(task, CountedLanguage):
            columns["reach"] = reach(model)
        return Scores(model, columns)

    words = [words] if isinstance(words, str) else words
    is_word = task.contains(words) if isinstance(task, Language) else np.ones(len(words), bool)
    if members := [word for word, inside in zip(words, is_word) if inside]:
        columns["accuracy"] = accuracy(model, members)
    if others := [word for word, inside in zip(words, is_word) if not inside]:
        columns["non-words rejected"] = 1 - accepted(model, others).mean(axis=-1)
    return Scores(model, columns)
