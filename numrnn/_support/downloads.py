"""Downloads that are checked, give up in good time, and say truly what went wrong."""

import os
import re
from pathlib import Path
from typing import Any

from numrnn._support.files import make_folder

SECONDS_OF_SILENCE = 15
RETRIES = 2
_MARKUP = re.compile(rb"<(!doctype|\?xml|html|head|body|meta|title|script|h1)\b", re.IGNORECASE)


def download(site: str, name: str, checksum: str, folder: Path) -> Path:
    """The file ``name`` in ``folder``, fetched from ``site`` if it is missing or damaged."""
    import pooch  # slow to import

    path, transfer = folder / name, _Transfer()
    if os.path.exists(path) and not os.access(path, os.R_OK):
        raise PermissionError(f"{path} is there, but its owner has not let you read it.")
    if not (os.path.exists(path) and _has_checksum(path, checksum)):
        make_folder(folder)
        cache = pooch.create(folder, site, registry={name: checksum}, retry_if_failed=RETRIES)
        try:
            cache.fetch(name, downloader=transfer)
        except ValueError as error:
            raise OSError(transfer.complaint) from error
    return path


def _has_checksum(path: Path, checksum: str) -> bool:
    import pooch

    algorithm, _, digest = checksum.partition(":")
    return bool(pooch.file_hash(path, algorithm) == digest)


class _Transfer:
    """A downloader for pooch, which tries again after a ValueError."""

    complaint = ""
    """What was wrong with the last attempt, if pooch does not accept it."""

    def __call__(self, url: str, partial: str, cache: Any) -> None:
        import pooch

        answers: list[Any] = []
        hooks = {"response": lambda answer, **_: answers.append(answer)}
        # pooch's file is private to its owner. A new one can be read as the user's others can.
        os.unlink(partial)
        with open(partial, "x+b") as file:
            try:
                pooch.HTTPDownloader(timeout=SECONDS_OF_SILENCE, hooks=hooks)(url, file, cache)
            except (OSError, ValueError) as error:
                self.complaint = _explain(error, answers)
                if answers and answers[-1].status_code in (401, 403, 404, 407):
                    raise OSError(self.complaint) from error  # asking again would change nothing
                raise ValueError(self.complaint) from error
            finally:
                for answer in answers:
                    answer.close()
            size = file.tell()
            file.seek(0)
            start = file.read(1000)
        if "html" in answers[-1].headers.get("Content-Type", "") or _MARKUP.search(start):
            self.complaint = "A web page came in its place, as from a proxy or a network's login."
        elif size < 1000 and "text" in answers[-1].headers.get("Content-Type", ""):
            self.complaint = f"A message came in its place: {repr(start[:200])[1:]}."
        else:
            self.complaint = f"The {size:,} bytes that came have the wrong checksum."


def _explain(error: Exception, answers: list[Any]) -> str:
    """In our own words, since the error's may hold a proxy's password."""
    from urllib.request import getproxies

    if answers and not answers[-1].ok:
        cause = f"The answer was {answers[-1].status_code} {answers[-1].reason}."
    elif "timed out" in str(error):
        cause = f"It timed out after {SECONDS_OF_SILENCE} seconds of silence."
    else:
        cause = f"The transfer failed ({getattr(error, 'strerror', None) or type(error).__name__})."
    return cause + " A proxy is set, so check it too." * bool(getproxies().keys() - {"no"})
