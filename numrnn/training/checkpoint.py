"""Saving training in progress, so that it resumes exactly where it stopped.

A checkpoint is a model file with the rest of the training state added, so ``nr.load`` opens it.
"""

import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from numrnn._support.files import FilePath, check_destination
from numrnn._support.fingerprint import fingerprint
from numrnn.core.arrays import Named
from numrnn.model import storage
from numrnn.rules import rule_name
from numrnn.training.trainer import Trainer

SECONDS_BETWEEN_SAVES = 30.0


class Checkpoint:
    """The file at ``path``. If it exists, ``trainer`` is taken to where it left off.

    With no path, nothing is written unless Ctrl-C is pressed, and then to a new file.
    """

    def __init__(self, path: FilePath | None, trainer: Trainer) -> None:
        self.path, self.trainer = path, trainer
        self.saved_at = time.monotonic()
        if path is not None:
            check_destination(path)
            if Path(path).exists():
                self._resume(path)

    @cached_property
    def settings(self) -> dict[str, str]:
        """All that has to be the same for training to carry on."""
        model, recipe, rule = self.trainer.model, self.trainer.recipe, self.trainer.rule
        parts = model.cell, rule, recipe.optimizer, recipe.schedule
        own = [type(part) for part in parts if storage.is_users(part)]
        settings = {
            **storage.describe(model),
            **recipe.as_dict(),
            "rule": rule_name(rule),
            "data": self.trainer.feed.digest(),
            "code": fingerprint(*own) if own else None,
        }
        return {name: str(value) for name, value in settings.items() if name != "version"}

    def save(self) -> None:
        """Write the file, all at once or not at all."""
        self.path = self.path or _new_file()
        arrays = dict(self.trainer.model.params)
        training = {"settings": self.settings, "state": _pack(self.trainer.state(), arrays)}
        storage.write_archive(
            self.path, storage.describe(self.trainer.model) | {"training": training}, arrays
        )
        self.saved_at = time.monotonic()

    @contextmanager
    def guarding(self) -> Iterator[Callable[[], None]]:
        """Gives a function to call between updates, which saves now and then, and after Ctrl-C.

        The first Ctrl-C waits for that call, since a state from the middle of an update would
        not resume exactly. A second one stops at once.
        """
        pressed: list[bool] = []

        def note(*_: object) -> None:
            if pressed:
                raise KeyboardInterrupt
            pressed.append(True)

        def between_updates() -> None:
            due = (
                self.trainer.progress >= 1
                or time.monotonic() - self.saved_at >= SECONDS_BETWEEN_SAVES
            )
            if pressed or (self.path and due):
                self.save()
            if pressed:
                raise KeyboardInterrupt(
                    f"Training is saved in {self.path}, which nr.load opens. To resume, run it "
                    "again with that file as the checkpoint."
                )

        # Only the main thread hears signals, and a program's own handler is left in charge.
        ours = threading.current_thread() is threading.main_thread()
        ours = ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if ours:
            signal.signal(signal.SIGINT, note)
        try:
            yield between_updates
        finally:
            if ours:
                signal.signal(signal.SIGINT, signal.default_int_handler)

    def _resume(self, path: FilePath) -> None:
        header, arrays = storage.read_archive(path)
        if "training" not in header:
            raise ValueError(
                f"{self.path} is a finished model and not a checkpoint. Choose another name."
            )
        saved = header["training"]["settings"]
        if changed := [name for name in saved if saved[name] != self.settings.get(name)]:
            raise ValueError(
                f"The checkpoint {self.path} is from training with other settings for "
                f"{', '.join(changed)}. Use the same ones, or delete it to start afresh."
            )
        for name, p in self.trainer.model.params.items():
            p[...] = arrays[name]
        self.trainer.restore(_unpack(header["training"]["state"], arrays))


def _new_file() -> str:
    """In the working folder, or in the temporary one if that cannot be written to."""
    folder = "." if os.access(".", os.W_OK) else None
    handle, path = tempfile.mkstemp(".npz", "numrnn-interrupted-", folder)
    os.close(handle)
    return path


def _pack(tree: Any, arrays: Named) -> Any:
    """Nested dicts and lists as JSON, with each array moved to ``arrays``."""
    if isinstance(tree, np.ndarray):
        name = f"{storage.TRAINING}{len(arrays)}"
        arrays[name] = tree
        return {"array": name}
    if isinstance(tree, dict):
        return {"dict": {key: _pack(value, arrays) for key, value in tree.items()}}
    return [_pack(item, arrays) for item in tree] if isinstance(tree, list | tuple) else tree


def _unpack(tree: Any, arrays: Named) -> Any:
    if isinstance(tree, dict):
        return (
            arrays[tree["array"]]
            if "array" in tree
            else {key: _unpack(value, arrays) for key, value in tree["dict"].items()}
        )
    return [_unpack(item, arrays) for item in tree] if isinstance(tree, list) else tree
