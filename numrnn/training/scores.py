"""A table of results, with a row for each seed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from numrnn._support.arguments import strings
from numrnn._support.tables import Table
from numrnn.core.arrays import Array
from numrnn.model import Model
from numrnn.model.preconditions import task_of
from numrnn.tasks import Corpus, CountedLanguage, Language, Text
from numrnn.training.evaluation import REACH_LIMIT, accepted, accuracy, bits_per_character, reach


class Scores(Mapping[str, Any]):
    """``scores["51-102"]`` is each seed's accuracy on that set, from 0 to 1.

    A language model's scores are in bits per character.

    It prints as a table, in a terminal and in a notebook, with accuracies in per cent.
    """

    def __init__(
        self, model: Model, columns: Mapping[str, Any], unseen: Mapping[str, int] | None = None
    ) -> None:
        self.seeds = model.seeds
        self.in_bits = isinstance(model.task, Text)
        self.columns = dict(columns)
        self.unseen = dict(unseen or {})
        """How many characters of each text were left out for not having been in training."""
        self.diverged: list[int] = []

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
        """Each score as plain values, for JSON, in which an infinite one is None."""

        def plain(number: float) -> float | None:
            return number if math.isfinite(number) else None

        return [
            {
                "name": name,
                "per_seed": [*map(plain, np.atleast_1d(values).tolist())],
                "median": plain(self.median(name)),
            }
            | ({"unseen": self.unseen[name]} if name in self.unseen else {})
            for name, values in self.items()
        ]

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def _notes(self) -> list[str]:
        return ["In bits per character."] * self.in_bits + [
            f"Left out of {name!r}: {count:,} characters that were not in the training text."
            for name, count in self.unseen.items()
            if count
        ]

    def table(self) -> Table:
        """A row for each seed, and a column for each score."""
        labels = [
            f"{seed} (diverged)" if seed in self.diverged else str(seed) for seed in self.seeds
        ]
        summaries: dict[str, Any] = (
            {"median": np.median, "best": np.min if self.in_bits else np.max}
            if len(labels) > 1
            else {}
        )
        columns = [["seed", *labels, *summaries]]
        for name, values in self.items():
            numbers = [*np.atleast_1d(values), *(summary(values) for summary in summaries.values())]
            is_count = np.asarray(values).dtype.kind == "i"
            show = show_bits if self.in_bits else show_reach if is_count else show_accuracy
            columns.append([name, *map(show, numbers)])
        head, *rows = zip(*columns)
        return Table(head, rows, self._notes())


def show_accuracy(share: Any) -> str:
    """Per cent, in which 100 means no error at all."""
    return f"{min(share, 0.9999) if share < 1 else 1:.2%}"


def show_bits(bits: Any) -> str:
    """Bits per character."""
    return f"{bits:.3f}"


def show_reach(n: Any) -> str:
    """A reach, marked where the search stopped before any error."""
    return f"{n:g}" + "+" * int(n >= REACH_LIMIT)


def evaluate(model: Model, words: Sequence[str] | None = None, progress: bool = False) -> Scores:
    """Score a model on every set of its task, or on your own ``words``.

    Among your own, the words of the language are scored by their accuracy. Other strings
    have no targets, and are scored by the share that the network rejects.

    A language model is scored on the held-out parts of its corpus, or on one text of yours.
    """
    task = task_of(model)
    if isinstance(task, Text):
        return _evaluate_text(model, task, words, progress)
    columns: dict[str, Array] = {}
    if words is None:
        columns |= {name: accuracy(model, name) for name in task.sets}
        if isinstance(task, CountedLanguage):
            columns["reach"] = reach(model)
        return Scores(model, columns)

    words = strings([words] if isinstance(words, str) else words)
    is_word = task.contains(words) if isinstance(task, Language) else np.ones(len(words), bool)
    if members := [word for word, inside in zip(words, is_word) if inside]:
        columns["accuracy"] = accuracy(model, members)
    if others := [word for word, inside in zip(words, is_word) if not inside]:
        columns["non-words rejected"] = 1 - accepted(model, others).mean(axis=-1)
    return Scores(model, columns)


def _evaluate_text(model: Model, task: Text, text: object, progress: bool) -> Scores:
    if isinstance(text, str):
        return Scores(
            model,
            {"text": bits_per_character(model, text, progress)},
            {"text": task.known([text])[1]},
        )
    if text is not None:
        raise ValueError("A language model is scored on one string, not on a list of them.")
    if not isinstance(task, Corpus):
        raise ValueError(
            "A saved language model holds no text of its own. Give one text, or file, to score."
        )
    parts = ["validation", "test"]
    bits = {part: bits_per_character(model, task.text(part), progress) for part in parts}
    return Scores(model, bits, {part: task.unseen[part] for part in parts})
