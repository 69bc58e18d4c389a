"""Where the time goes in each row of the table of ratios: ``python profiles.py > profiles.csv``.

py-spy samples the stack, and each sample goes to the first part below that is on it.
"""

import csv
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from pathlib import Path

from gradients import problem
from ratios import GROUPS, label

import numrnn as nr

PARTS = {
    "readout and loss": r"core/readout\.py",
    "weight gradients": r"(_hold|_multiply) \(",
    "partial derivatives": r"partials \(",
    "forward steps": r"core/(stages|integration)\.py",
    "chain rule and plumbing": r"core/(chain|network|jacobians)\.py",
    "the rule's own arithmetic": r"rules/(rtrl|uoro|kf_rtrl|sab|dtp)\.py",
    "all else": r"",
}
WORK = [work for group in ("bptt", "rules", "single", "text") for work in GROUPS[group]]


def repeat(number):
    if number == len(WORK):
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # the profiler sees one process
        nr.train("dyck1", seeds=10, progress=False).scores  # noqa: B018
        return
    model, batch, rule = problem(WORK[number])
    started = time.perf_counter()
    while time.perf_counter() - started < 0.7:
        nr.gradient(model, batch, rule, rng=0)


def shares(number):
    spy = Path(sysconfig.get_path("scripts"), "py-spy")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "stacks")
        options = ["record", "--nonblocking", "--format", "raw", "--rate", "1500", "--output", out]
        subprocess.run(
            [spy, *options, "--", sys.executable, __file__, str(number)], capture_output=True
        )
        stacks = [line.rpartition(" ") for line in out.read_text(encoding="utf-8").splitlines()]
    samples = Counter()
    for stack, _, count in stacks:
        if "repeat (" in stack and "problem (" not in stack:
            stack = re.sub(r".*(?=recall \(|pull \(\S*(sab|attention))", "rules/sab.py", stack)
            samples[next(k for k, pattern in PARTS.items() if re.search(pattern, stack))] += int(
                count
            )
    return [round(100 * samples[part] / samples.total()) for part in PARTS]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        repeat(int(sys.argv[1]))
    else:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(["work", *(f"{part} (%)" for part in PARTS)])
        for number, name in enumerate([*map(label, WORK), "the whole experiment"]):
            writer.writerow([name, *shares(number)])
