"""Measuring and ending a process, together with all that it started."""

import contextlib
import os
import signal
import sys
import time

import psutil


def _family(pid: int) -> list[psutil.Process]:
    """A process's descendants, and then itself."""
    try:
        process = psutil.Process(pid)
        return [*process.children(recursive=True), process]
    except psutil.Error:
        return []


def usage(pid: int) -> tuple[float, int]:
    """The seconds of processor time used so far, and the bytes of memory in use."""
    seconds, ram = 0.0, 0
    for process in _family(pid):
        with contextlib.suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:2])
            ram += process.memory_info().rss
    return seconds, ram


def end(pid: int) -> None:
    """Kill a process that leads its own session, and all that it started."""
    family = _family(pid)
    for process in family[:-1]:
        with contextlib.suppress(psutil.Error):
            process.kill()
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            for process in family[-1:]:
                os.kill(process.pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)  # which finds orphans too


def end_with(pid: int) -> None:
    """Wait for another process to end, and then end this one."""
    with contextlib.suppress(psutil.Error):
        other = psutil.Process(pid)
        while other.is_running() and other.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    end(os.getpid())
