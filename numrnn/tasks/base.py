"""What every task has: an alphabet, targets for its strings, and named sets of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from numrnn.arguments import choose, whole_number
from numrnn.arrays import Array
from numrnn.tasks.batch import Batch


class Task(ABC):
    """Strings to read, and what to output after each symbol."""

    alphabet: str
    """The symbols, in the order of the network's inputs and outputs."""

    loss = "mse"

    boundary = ""
    """A symbol that is fed before every string. Users never type it."""

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    @abstractmethod
    def sets(self) -> Sequence[str]:
        """The names of the sets: "train", perhaps "validation", and the test sets."""

    @abstractmethod
    def generate(self, name: str, data_seed: int) -> list[str]:
        """Make one of the sets."""

    @abstractmethod
    def targets(self, ids: Array) -> Array:
        """The targets of padded inputs ``(batch, time)``, in the form that ``loss`` takes."""

    def words(self, name: str = "train", data_seed: int = 0) -> list[str]:
        """The strings of one of the ``sets``."""
        key = choose("set", name, self.sets), whole_number("data_seed", data_seed, least=0)
        made = vars(self).setdefault("_made", {})
        if key not in made:
            made[key] = self.generate(*key)
        return list(made[key])

    def batch(self, words: str | Sequence[str]) -> Batch:
        """The strings as inputs, with their targets."""
        ids, lengths = self.encode([words] if isinstance(words, str) else words)
        return Batch(ids, self.targets(ids), lengths)

    def encode(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Ids ``(batch, time)``, padded with zeros, and lengths. Both include the boundary."""
        lengths = np.array([len(word) for word in words], dtype=np.int64)
        if len(words) == 0 or (lengths + len(self.boundary)).min() == 0:
            raise ValueError("Nothing to read: give at least one string, of at least one symbol.")
        text = "".join(words)
        if not set(text) <= set(self.symbols):
            raise ValueError(next(filter(None, map(self.complaint, words))))
        codes, alphabet = code_points(text), code_points(self.alphabet)
        id_of = np.zeros(alphabet.max() + 1, np.int32)
        id_of[alphabet] = range(len(alphabet))
        ids = np.zeros((len(words), lengths.max()), np.int32)
        ids[np.arange(ids.shape[1]) < lengths[:, None]] = id_of[codes]
        if self.boundary:
            return np.insert(ids, 0, self.alphabet.index(self.boundary), axis=1), lengths + 1
        return ids, lengths

    @property
    def symbols(self) -> str:
        """The symbols that a string may hold."""
        return self.alphabet.replace(self.boundary, "")

    def complaint(self, word: str) -> str:
        """What is wrong with the symbols of ``word``, or "" if nothing is."""
        symbols = self.symbols
        for column, symbol in enumerate(word, 1):
            if symbol not in symbols:
                note = " The start symbol is fed for you." if symbol == self.boundary else ""
                return (
                    f"Symbol {symbol!r} at column {column} is not in the alphabet of {self.name}. "
                    f"Choose from: {' '.join(symbols)}{note}"
                )
        return ""


def code_points(text: str) -> Array:
    """The Unicode number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
