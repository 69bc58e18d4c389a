"""Caps on memory, read from trees of files such as Linux shows for control groups."""

import sys

import pytest

from numrnn._support import limits
from numrnn._support.containers import room_in_groups

UNLIMITED = 2**63 - 4096


def v2(cap, used=0, cached=0):
    stat = f"anon 5\nfile {cached + 7}\nactive_file {cached // 2}\ninactive_file {cached // 2}"
    return {"memory.max": cap, "memory.current": used, "memory.stat": stat}


def v1(cap, used=0, cached=0, above=UNLIMITED):
    stat = f"inactive_file 1\ntotal_inactive_file {cached}\nhierarchical_memory_limit {above}"
    return {"memory.limit_in_bytes": cap, "memory.usage_in_bytes": used, "memory.stat": stat}


TREES = {
    "docker": ("0::/", {"": v2(1000, 300)}, 700),
    "cached files give way": ("0::/", {"": v2(1000, 990, 600)}, 610),
    "no figure of use": ("0::/", {"": {"memory.max": 1000}}, 950),
    "a job": ("0::/slurm/job", {"slurm": v2("max"), "slurm/job": v2(800, 100)}, 700),
    "a full parent": ("0::/hub/me", {"hub": v2(9000, 8900), "hub/me": v2(800, 100)}, 100),
    "a neighbour": ("0::/a/me", {"a/me": v2(800), "a/you": v2(1), "me": v2(2)}, 800),
    "a colon": ("0::/pod:one", {"pod:one": v2(800)}, 800),
    "old docker": ("5:cpu:/x\n4:memory:/docker/id", {"memory": v1(1000, 400, 100)}, 700),
    "nested in old docker": (
        "4:memory:/docker/id/job", {"memory": v1(1000), "memory/job": v1(500, 100)}, 400,
    ),
    "both versions": (
        "4:cpu,memory:/a/b\n0::/",
        {"memory": v1(UNLIMITED), "memory/a": v1(900, 300), "memory/a/b": v1(UNLIMITED, 10)},
        600,
    ),
    "a hidden parent": ("4:memory:/", {"memory": v1(UNLIMITED, 100, above=600)}, 500),
    "no cap": ("0::/a", {"a": v2("max", 100)}, None),
    "no groups": ("", {}, None),
}  # fmt: skip


@pytest.mark.skipif(sys.platform != "linux", reason="control groups")
@pytest.mark.parametrize("name", TREES)
def test_the_room_is_that_under_the_tightest_cap(tmp_path, name):
    membership, groups, room = TREES[name]
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text(membership + "\n")
    for group, figures in groups.items():
        (folder := tmp_path / "sys/fs/cgroup" / group).mkdir(parents=True, exist_ok=True)
        for file, value in {"cgroup.procs": 1, **figures}.items():
            (folder / file).write_text(f"{value}\n")
    assert min(room_in_groups(50, tmp_path), default=None) == room


@pytest.mark.skipif(sys.platform != "linux", reason="control groups")
def test_a_request_is_refused_under_a_containers_cap(monkeypatch):
    monkeypatch.setattr(limits, "room_in_groups", lambda _: [2**27])
    limits.check_fits(2**27, "This", "")
    with pytest.raises(MemoryError, match=r"about 0.25 GiB, and 0.12 GiB is free"):
        limits.check_fits(2**28, "This", "")
