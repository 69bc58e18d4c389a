"""The accuracy tables of docs/results.md, for seeds 0 to 9.

    python benchmarks/accuracy.py TABLE [--outside FOLDER]

Every seed's score goes to benchmarks/accuracy-TABLE.csv. Runs that are already there are not
repeated, so a stopped table resumes; delete the file to measure afresh.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np

import numrnn as nr

BRACKETS = ["dyck1", "shuffle2", "shuffle6"]
TABLES = {
    "cells": [
        *({"task": task, "cell": cell} for task in BRACKETS for cell in ["lstm", "mi-lstm"]),
        *({"task": "dyck1", "cell": cell, "hidden": 1} for cell in ["lstm", "mi-lstm"]),
        *(
            {"task": "dyck1", "cell": cell}
            for cell in ["gru", "gru-reset-before", "mi-gru", "decoupled-gru"]
        ),
    ],
    "letters": [{"task": "anbn", "cell": cell} for cell in nr.cells.CELLS],
    "rules": [
        {"task": task, "cell": "mi-lstm", "rule": rule, "recipe": "aided"}
        for task in BRACKETS
        for rule in ["bptt", "sab", "dtp", "uoro", "kf-rtrl", "rtrl"]
    ],
    "hard-rules": [
        *({"task": task, "cell": "mi-lstm", "rule": "sab"} for task in BRACKETS),
        {"task": "shuffle6", "cell": "mi-lstm", "rule": "uoro"},
    ],
    "copy": [
        *(
            {"task": "copy", "cell": "lstm", "rule": rule}
            for rule in ["bptt", "tbptt:window=5", "sab:window=5"]
        ),
        *(
            {"task": "copy:delay=3", "cell": "gru", "rule": rule}
            for rule in ["dtp", "dtp:inverse_rate=0"]
        ),
    ],
}
OUTSIDE = {"dyck1": "Dyck-1", "shuffle2": "Shuffle-2"}


def scores(arguments: dict, outside: Path | None) -> dict[str, np.ndarray]:
    """Train, and return each score by seed."""
    run = nr.train(**arguments, seeds=10)
    found = dict(run.scores)
    if outside and arguments["task"] in OUTSIDE:
        path = outside / OUTSIDE[arguments["task"]] / "val_src_bin1.txt"
        found["outside"] = nr.accuracy(run.model, nr.tasks.read_words(path, run.model.task))
    if isinstance(run.rule, nr.rules.DTP):
        errors = np.array(run.rule.inverse.losses)
        found["inverse error"] = errors[-len(errors) // 20 :].mean(axis=0)
    return found


def logged_scores(log: Path, arguments: dict, outside: Path | None) -> dict[str, list[float]]:
    """The scores from the log, after adding them if they are not there."""

    def read() -> dict[str, list[float]]:
        with log.open(newline="", encoding="utf-8") as file:
            return {
                name: list(map(float, row))
                for run, name, *row in csv.reader(file)
                if json.loads(run) == arguments
            }

    log.touch()
    if not read():
        rows = [
            [json.dumps(arguments), name, *np.round(values, 5)]
            for name, values in scores(arguments, outside).items()
        ]
        with log.open("a", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    return read()


def summary(name: str, values: list[float]) -> str:
    """The median, with the least and the greatest where seeds differ."""
    scale = 1 if name in ("reach", "inverse error") else 100
    median, low, high = (f"{scale * f(values):.4g}" for f in (np.median, min, max))
    return median if low == high else f"{median} ({low}–{high})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument(
        "--outside", type=Path, help="a folder of Bhattamishra et al.'s Dyck-1 and Shuffle-2"
    )
    args = parser.parse_args()
    log = Path(__file__).with_name(f"accuracy-{args.table}.csv")
    rows = [(each, logged_scores(log, each, args.outside)) for each in TABLES[args.table]]

    hidden = {"validation", "2-50", "162-252"}
    columns = list({name: None for _, found in rows for name in found if name not in hidden})
    print("| Run |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for arguments, found in rows:
        label = ", ".join(
            v if isinstance(v, str) else f"{k}={v}" for k, v in arguments.items() if k != "recipe"
        )
        print(
            "|",
            label,
            "|",
            " | ".join(summary(c, found[c]) if c in found else "" for c in columns),
            "|",
        )
