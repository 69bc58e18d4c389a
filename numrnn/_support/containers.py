"""The memory that is left in a container, a hosted notebook or a cluster's job.

On Linux each is a control group, and the groups form a tree of folders. A cap on any group above
the process counts, and is shared with every other process below that group.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple


class Layout(NamedTuple):
    """Where one version of control groups keeps its figures."""

    mount: str
    cap: str
    usage: str
    cache: tuple[str, ...]
    """The entries of memory.stat for cached files, which count as used but give way on demand."""


VERSION_1 = Layout(
    "sys/fs/cgroup/memory",
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
)
VERSION_2 = Layout(
    "sys/fs/cgroup", "memory.max", "memory.current", ("active_file", "inactive_file")
)


def room_in_groups(own_bytes: int, root: Path = Path("/")) -> Iterator[int]:
    """The bytes left under each cap on this process, which itself uses ``own_bytes``."""
    lines = [line.split(":", 2) for line in _read(root / "proc/self/cgroup").splitlines()]
    groups = {name: group for _, names, group in lines for name in names.split(",")}
    for layout, controller in [(VERSION_1, "memory"), (VERSION_2, "")]:
        for folder in _upwards(root / layout.mount, groups.get(controller, "/")):
            if (cap := _read(folder / layout.cap)).isdigit():  # and not "max"
                words = _read(folder / "memory.stat").split()
                stat = dict(zip(words[::2], map(int, words[1::2])))
                used = int(_read(folder / layout.usage) or own_bytes)
                cached = sum(stat.get(name, 0) for name in layout.cache)
                # Version 1 also tells of caps further up than a container can see.
                least = min(int(cap), stat.get("hierarchical_memory_limit", int(cap)))
                yield least - used + cached


def _upwards(mount: Path, group: str) -> list[Path]:
    """The folders of a group and of those above it. A container may see only the path's end."""
    parts = PurePosixPath(group).parts[1:]
    endings = (parts[k:] for k in range(len(parts)))
    seen = next((each for each in endings if _read(Path(mount, *each, "cgroup.procs"))), parts)
    return [Path(mount, *seen[:k]) for k in range(len(seen) + 1)]


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="surrogateescape").strip()
    return ""
