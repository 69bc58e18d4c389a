"""Ctrl-C, a notebook's Stop button and SIGTERM: hearing them, and saying what was kept."""

import contextlib
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numrnn._support.files import FilePath

_USUAL_HANDLERS: dict[int, Any] = {signal.SIGINT: signal.default_int_handler} | {
    getattr(signal, name): signal.SIG_DFL for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
}


class Stop:
    """The requests to stop that have come so far."""

    def __init__(self, is_patient: bool) -> None:
        self.signals: list[int] = []
        self.is_patient, self.is_saving = is_patient, False

    def hear(self, number: int, _: object) -> None:
        self.signals.append(number)
        if self.is_saving:
            say("\nStopping as soon as the work is saved.")
        elif self.is_patient and len(self.signals) == 1:
            say("\nStopping after this update, to save it. Interrupt again to stop without it.")
        else:
            raise KeyboardInterrupt

    @contextmanager
    def saving(self) -> Iterator[None]:
        """No request breaks into this block."""
        self.is_saving = True
        try:
            yield
        finally:
            self.is_saving = False


@contextmanager
def stoppable(keep: Callable[[], str], is_patient: bool = False) -> Iterator[Stop]:
    """If the block is stopped, ``keep`` saves the work and says where, as the last thing shown.

    Ctrl-C then raises KeyboardInterrupt, and SIGTERM ends the program. If ``is_patient``, the
    first request is only noted, and the block should end when it sees one in ``signals``.
    """
    stop = Stop(is_patient)
    # Only the main thread hears signals, and a program's own handler is left in charge.
    is_main = threading.current_thread() is threading.main_thread()
    ours = [k for k, usual in _USUAL_HANDLERS.items() if is_main and signal.getsignal(k) is usual]
    for number in ours:
        signal.signal(number, stop.hear)
    try:
        yield stop
        if stop.signals:
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        with stop.saving():
            message = keep()
            say(message)  # now, since one more Ctrl-C could hide the traceback
        if fatal := set(stop.signals) - {signal.SIGINT}:
            raise SystemExit(128 + max(fatal)) from None
        raise KeyboardInterrupt(message) from None
    finally:
        for number in ours:
            signal.signal(number, _USUAL_HANDLERS[number])


def say(message: str) -> None:
    """Write to stderr, unless the terminal is gone or a signal came in the middle of a write."""
    with contextlib.suppress(OSError, RuntimeError):
        print(message, file=sys.stderr, flush=True)


def write_anywhere(write: Callable[[FilePath], None], wanted: FilePath | None = None) -> FilePath:
    """Write to ``wanted``, or else to a new file in the working or the temporary folder."""
    if wanted is not None:
        with contextlib.suppress(OSError):
            write(wanted)
            return wanted
    try:
        return _write_new(write, ".")
    except OSError:
        return _write_new(write, None)


def _write_new(write: Callable[[FilePath], None], folder: str | None) -> str:
    handle, path = tempfile.mkstemp(".npz", "numrnn-interrupted-", folder)
    os.close(handle)
    try:
        write(path)
    except Exception:
        Path(path).unlink(missing_ok=True)
        raise
    return path
