"""What every task has: an alphabet, targets for its strings, and named sets of them."""

import base64
import copy
import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from numrnn._support.arguments import choose, strings, whole_number
from numrnn._support.limits import check_fits
from numrnn.core.arrays import Array
from numrnn.tasks.batch import Batch

SYMBOLS_PER_WINDOW = 2**15
BYTES_TO_ENCODE = 25  # for each symbol; its targets take about as much again, and 4 for each output
MOST_DRAWS = 3
"""How often a test set is drawn, if a user's own strings take more than half of it."""


class Task(ABC):
    """Strings to read, and what to output after each symbol."""

    alphabet: str
    """The symbols, in the order of the network's inputs and outputs."""

    loss = "mse"

    boundary = ""
    """A symbol that is fed before every string. Users never type it."""

    own_words: tuple[str, ...] = ()
    """A user's strings, which take the place of the generated training set."""

    own_digests: tuple[str, ...] = ()
    """What a model's file keeps of those strings: enough to keep them out of the test sets."""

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
        if not self.at_hand([name]):
            raise ValueError(
                f"This model was trained on your own strings, which its file does not hold, so "
                f"there is no set {name!r}. Give the strings themselves."
            )
        key = choose("set", name, self.sets), whole_number("data_seed", data_seed, least=0)
        made = vars(self).setdefault("_made", {})
        if key not in made:
            made[key] = self._from_own(*key) if self.own_digests else self.generate(*key)
        return list(made[key])

    def at_hand(self, sets: Iterable[str]) -> list[str]:
        """These sets, less those that were made of a user's strings if those are gone."""
        gone = self.own_digests and not self.own_words
        return [name for name in sets if not (gone and name in ("train", "validation"))]

    def longest_trained(self, data_seed: int = 0) -> int:
        """The length of the longest string given for training, even if the strings are gone."""
        if self.own_digests:
            return max(int(digest.split()[0]) for digest in self.own_digests)
        return max(map(len, self.words("train", data_seed)))

    def with_words(self, words: Sequence[str]) -> "Task":
        """The same task, but trained and validated on these strings."""
        # With no boundary, the empty word has no step to learn from.
        own = tuple(word for word in dict.fromkeys(words) if word or self.boundary)
        if len(words) and not own:
            raise ValueError("Nothing to learn from: give a string of at least one symbol.")
        other = self.without_data()
        vars(other).update(own_words=own, own_digests=tuple(sorted(map(_digest, own))))
        return other

    def with_digests(self, digests: Sequence[str]) -> "Task":
        """The same task, for a model that was trained on the strings with these digests."""
        if not digests or tuple(digests) == self.own_digests:
            return self
        other = self.with_words(())
        vars(other)["own_digests"] = tuple(strings(digests))
        return other

    def _from_own(self, name: str, data_seed: int) -> list[str]:
        """A tenth is held out for validation. The test sets are generated, and overlap neither."""
        order = np.random.default_rng(data_seed).permutation(len(self.own_words))
        held = len(order) // 10 * ("validation" in self.sets)
        if name == "train" or (name == "validation" and held):
            return [self.own_words[k] for k in (order[held:] if name == "train" else order[:held])]
        own, plain = set(self.own_digests), self.with_words(())
        kept: list[str] = []
        for seed in range(data_seed, data_seed + MOST_DRAWS):
            generated = plain.words(name, seed)
            kept += [word for word in generated if _digest(word) not in own]
            if len(kept := list(dict.fromkeys(kept))) >= len(generated) / 2:
                break
        return kept[: len(generated)]

    def without_data(self) -> "Task":
        """The same task, without the sets that it has generated."""
        bare = copy.copy(self)
        vars(bare).pop("_made", None)
        return bare

    def batch(self, words: str | Sequence[str]) -> Batch:
        """The strings as inputs, with their targets."""
        words = [words] if isinstance(words, str) else words
        outputs = len(self.alphabet) if self.loss == "mse" else 1
        _check_room(self.lengths(words), 2 * BYTES_TO_ENCODE + 4 * outputs)
        ids, lengths = self.encode(words)
        return Batch(ids, self.targets(ids), lengths)

    def lengths(self, words: Sequence[str]) -> Array:
        """The number of inputs in each string, the boundary included."""
        return np.array([len(word) for word in strings(words)], np.int64) + len(self.boundary)

    def encode(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Ids ``(batch, time)``, padded with zeros, and lengths. Both include the boundary."""
        lengths = self.lengths(words)
        if lengths.max() == 0:
            raise ValueError("Nothing to read: give at least one string, of at least one symbol.")
        _check_room(lengths, BYTES_TO_ENCODE)
        return self._window(words, lengths, 0, lengths.max())[0], lengths

    def windows(self, words: Sequence[str]) -> Iterator[tuple[Array, Array]]:
        """Ids and where they are real, each ``(batch, time)``, for a few steps at a time."""
        lengths = self.lengths(words)
        size = max(SYMBOLS_PER_WINDOW // len(words), 64)
        for start in range(0, lengths.max(), size):
            yield self._window(words, lengths, start, min(start + size, lengths.max()))

    def pieces(self, words: Sequence[str]) -> Iterator[tuple[Array, Array, Array]]:
        """Ids, where they are real, and targets, in consecutive pieces: here, a single one."""
        if self.lengths(words).any():
            batch = self.batch(words)
            yield batch.inputs, batch.mask, batch.targets

    def _window(
        self, words: Sequence[str], lengths: Array, start: int, stop: int
    ) -> tuple[Array, Array]:
        skip = len(self.boundary)
        text = "".join([word[max(start - skip, 0) : stop - skip] for word in words])
        if not set(text) <= set(self.symbols):
            raise ValueError(next(filter(None, map(self.complaint, words))))
        alphabet = code_points(self.alphabet)
        id_of = np.zeros(alphabet.max() + 1, np.int32)
        id_of[alphabet] = range(len(alphabet))
        steps = np.arange(start, stop)
        real = steps < lengths[:, None]
        ids = np.zeros(real.shape, np.int32)
        ids[real & (steps >= skip)] = id_of[code_points(text)]
        ids[:, steps < skip] = self.alphabet.index(self.boundary)
        return ids, real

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


def abbreviate(word: str, most: int = 60) -> str:
    """``word`` for a message, with a long run of one symbol written as ``a×300``."""
    short = re.sub(r"(.)\1{7,}", lambda run: f" {run[1]}×{len(run[0])} ", word)
    short = " ".join(short.split())
    return short[:most] + "…" * (len(short) > most)


def _check_room(lengths: Array, bytes_per_symbol: int) -> None:
    padded = len(lengths) * int(lengths.max())
    check_fits(
        bytes_per_symbol * padded, f"Encoding {padded:,} symbols", "Give fewer or shorter strings."
    )


def _digest(word: str) -> str:
    """The length of ``word``, a space, and a checksum."""
    checksum = hashlib.sha256(code_points(word).data).digest()[:6]
    return f"{len(word)} {base64.b64encode(checksum).decode()}"


def code_points(text: str) -> Array:
    """The Unicode number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
