"""The experiments of Mali et al."""

from functools import partial
from typing import Any

import numpy as np

from numrnn.core.arrays import Array
from numrnn.experiments import charts, measures, published
from numrnn.experiments.claims import Claim, lead, means
from numrnn.experiments.experiment import Experiment
from numrnn.experiments.layout import printed, spread, summary, table, under
from numrnn.experiments.results import Results

RULES = ["bptt", "sab", "dtp", "uoro", "kf-rtrl"]
COUNTING = ["dyck1", "shuffle2", "shuffle6"]
WIDTHS = [1, 2, 3, 5, 7, 8, 9, 10]
OPTIMIZERS = ["sgd", "momentum", "rmsprop", "adam"]

BOTH = {"recipe": ["paper", "tuned"], "seeds": 10}
ALIKE = {"recipe": ["paper", "aided"], "seeds": 10}
"""Under these two recipes every rule gets the same settings, so rules can be ranked."""

SEARCH = {"hidden": WIDTHS, "optimizer": OPTIMIZERS}
QUICK = {"task": "dyck1", "epochs": 1}
SECOND_CHANCE = {
    "task": "dyck1", "cell": "mi-lstm", "rule": ["sab", "dtp"], "recipe": "paper",
    "optimizer": OPTIMIZERS, "seeds": 10,
}  # fmt: skip
"""The two rules that do badly with momentum get Mali's search over optimisers on Dyck-1."""

QUICK_SHUFFLE = {"characters": 60_000}


def _with_rmsprop(cell: str, tasks: list[str]) -> list[dict[str, Any]]:
    """Further runs where that search favours RMSprop: for DTP, and for the MI-LSTM on Shuffle-6."""
    shared = {"cell": cell, "recipe": "paper", "optimizer": "rmsprop", "seeds": 10}
    return [
        {
            "task": task,
            "rule": RULES if (cell, task) == ("mi-lstm", "shuffle6") else "dtp",
            **shared,
        }
        for task in tasks
    ]


def _accuracy_table(cell: str, number: int, minutes: float, claims: list[Claim]) -> Experiment:
    columns = {}
    for name, score, theirs in [
        ("training", "train", published.TRAIN),
        ("short", "2-50", published.SHORT),
        ("long", "51-102", published.LONG),
    ]:
        ours = summary(score, np.max, np.median)
        columns[f"Mali, {name}"] = printed(theirs, "cell", "task", "rule")
        columns |= {
            f"{recipe}, {name}": under(ours, recipe=recipe) for recipe in ("paper", "tuned")
        }
    no_stack = Claim(
        f"{cell} does not learn Dyck-2",
        "10% less the best rule's mean at 51-102",
        lambda r: 10 - means(r.where(task="dyck2"), "51-102", rule=RULES).max(axis=0),
    )
    return Experiment(
        f"Mali, Table {number}: {cell} under five rules on four languages",
        minutes,
        [{"task": [*COUNTING, "dyck2"], "cell": cell, "rule": RULES, **BOTH}]
        + _with_rmsprop(cell, [*COUNTING, "dyck2"])
        + [SECOND_CHANCE] * (cell == "mi-lstm"),
        measures.brackets,
        table(
            ["task", "rule"], columns, "Per cent right: max / median over seeds. Long is 51-102."
        ),
        claims=[*claims, no_stack],
        quick=QUICK,
        full=SEARCH,
    )


def _gru_median(results: Results) -> Array:
    if results.levels("task") == ["dyck2"]:
        raise LookupError("Dyck-2 is no counting language.")
    return np.median(results.where(rule="bptt")["51-102"], axis=-1) - 82


def _gain_from_mi(results: Results, cell: str) -> Array:
    gains = [
        run.where(cell=f"mi-{cell}")["51-102"] - run.where(cell=cell)["51-102"]
        for run in results.groups("task").values()
    ]
    return np.mean(gains, axis=(0, -1))


_SMALL_BATCHES = {"batch_size": 16, "rate": 0.02}  # as KF-RTRL has by default
_TEXT = {"task": ["ptb", "text8"], "cell": "mi-lstm", "hidden": 24, "characters": 10**6, "seeds": 3}
_DYCK1 = [
    {
        "task": "dyck1",
        "cell": "mi-lstm",
        "rule": RULES,
        "recipe": ["paper", "tuned", "aided"],
        "seeds": 10,
    },
    SECOND_CHANCE,
]
_BY_WIDTH = {"task": "shuffle6", "recipe": "aided", "hidden": WIDTHS, "seeds": 10}

EXPERIMENTS = {
    "mali-table3": _accuracy_table("mi-lstm", 3, 35, []),
    "mali-table7": _accuracy_table(
        "mi-gru",
        7,
        35,
        [
            Claim(
                "MI-GRU reaches 82% on long counting strings",
                "BPTT's median less 82",
                _gru_median,
                ("recipe", "task"),
            )
        ],
    ),
    "mali-table4": Experiment(
        "Mali, Table 4: language models, at reduced scale",
        17,
        [
            {**_TEXT, "recipe": "paper", "rule": RULES},
            {**_TEXT, "recipe": "tuned", "rule": ["bptt", "sab"], "window": 20, **_SMALL_BATCHES},
            {**_TEXT, "recipe": "tuned", "rule": "dtp", **_SMALL_BATCHES},
            {**_TEXT, "recipe": "tuned", "rule": ["uoro", "kf-rtrl"]},
        ],
        measures.text,
        table(
            ["task", "rule"],
            {"Mali": printed(published.BITS, "task", "rule")}
            | {recipe: under(spread("test"), recipe=recipe) for recipe in ("paper", "tuned")},
            "Bits per character: the median, and the range over seeds.",
        ),
        claims=[
            Claim(
                "BPTT and SAB model text best",
                "their lead in bits",
                lambda r: (
                    means(r, "test", rule=RULES[2:]).min(axis=0)
                    - means(r, "test", rule=RULES[:2]).max(axis=0)
                ),
                ("recipe", "task"),
            )
        ],
        quick={"task": "pydoc", "hidden": 8, "characters": 100_000},
        full={"hidden": 50, "characters": 50_000_000},
    ),
    "mali-table5": Experiment(
        "Mali, Table 5: very long Dyck-1 strings",
        10,
        _DYCK1,
        measures.brackets,
        table(
            ["rule"],
            {"Mali, best at 252 / 512": printed(published.VERY_LONG, "rule")}
            | {
                f"{recipe}, {lengths}": under(summary(lengths, np.max, np.median), recipe=recipe)
                for recipe in ("paper", "tuned", "aided")
                for lengths in ("162-252", "253-512")
            },
            "Per cent right: max / median over seeds.",
        ),
        claims=[
            Claim(
                "DTP generalises furthest",
                "its lead at 253-512",
                lambda r: lead(r, "253-512", ["dtp"]),
            )
        ],
        quick=QUICK,
        full=SEARCH,
    ),
    "mali-table6": Experiment(
        "Mali, Table 6: noise of variance 0.2 in the state",
        10,
        _DYCK1,
        measures.brackets,
        table(
            ["recipe", "rule"],
            {"Mali, with noise": printed(published.NOISY, "rule")}
            | {
                name: summary(score, np.max, np.median)
                for name, score in {
                    "no noise": "51-102",
                    "in h": "noise in h",
                    "in c": "noise in c",
                }.items()
            },
            "Per cent right at 51-102: max / median over seeds.",
        ),
        claims=[
            Claim(
                f"DTP and KF-RTRL resist noise in {state} best",
                "their lead with noise",
                partial(lead, score=f"noise in {state}", leaders=["dtp", "kf-rtrl"]),
            )
            for state in "hc"
        ],
        quick=QUICK,
        full=SEARCH,
    ),
    "mali-figure1": Experiment(
        "Mali, Figure 1: Shuffle-6 by rule and length",
        25,
        [
            {"task": "shuffle6", "cell": ["mi-lstm", "mi-gru"], "rule": RULES, **BOTH},
            *_with_rmsprop("mi-lstm", ["shuffle6"]),
            *_with_rmsprop("mi-gru", ["shuffle6"]),
        ],
        measures.brackets,
        figure=charts.by_length,
        series=["length"],
        quick=QUICK_SHUFFLE,
        full=SEARCH,
    ),
    "mali-figure2": Experiment(
        "Mali, Figure 2: MI-LSTM against LSTM under BPTT and SAB",
        5,
        [{"task": "shuffle6", "cell": ["mi-lstm", "lstm"], "rule": ["bptt", "sab"], **BOTH}],
        measures.brackets,
        figure=charts.by_length,
        series=["length"],
        quick=QUICK_SHUFFLE,
        full=SEARCH,
    ),
    "mali-figure3": Experiment(
        "Mali, Figure 3: accuracy against width, by rule",
        9,
        [{**_BY_WIDTH, "cell": "mi-lstm", "rule": RULES}],
        measures.brackets,
        figure=partial(charts.by_width, panels="cell", lines="rule"),
        claims=[
            Claim(
                "BPTT starts behind",
                "the best other rule's lead at 7 units",
                lambda r: -lead(r.where(hidden=7), "51-102", ["bptt"]),
            ),
            Claim(
                "BPTT overtakes as width grows",
                "its lead at 10 units",
                lambda r: lead(r.where(hidden=10), "51-102", ["bptt"]),
            ),
        ],
        quick={**QUICK_SHUFFLE, "hidden": [2, 7]},
        full=ALIKE,
    ),
    "mali-figure4": Experiment(
        "Mali, Figure 4: accuracy against width, LSTM against MI-LSTM",
        3,
        [{**_BY_WIDTH, "cell": ["lstm", "mi-lstm"], "rule": ["bptt", "uoro"]}],
        measures.brackets,
        figure=partial(charts.by_width, panels="rule", lines="cell"),
        quick={**QUICK_SHUFFLE, "hidden": [2, 7]},
        full=ALIKE,
    ),
    "mali-integration": Experiment(
        "Mali, appendix: each cell with and without multiplicative integration",
        5,
        [{"task": COUNTING, "cell": ["lstm", "mi-lstm", "gru", "mi-gru"], "rule": "bptt", **BOTH}],
        measures.brackets,
        table(
            ["task", "cell"],
            {
                f"{recipe}, {score}": under(spread(score), recipe=recipe)
                for recipe in ("paper", "tuned")
                for score in ("train", "51-102", "253-512")
            },
            "Per cent right under BPTT: the median, and the range over seeds.",
        ),
        claims=[
            Claim(
                f"MI helps the {cell.upper()}",
                "its mean gain at 51-102",
                partial(_gain_from_mi, cell=cell),
            )
            for cell in ("lstm", "gru")
        ],
        quick=QUICK,
        full=SEARCH,
    ),
    "mali-elman": Experiment(
        "Mali, appendix: Elman and MI-RNN on Dyck-1",
        2,
        [{"task": "dyck1", "cell": ["elman", "mi-rnn", "mi-lstm"], "rule": "bptt", **BOTH}],
        measures.brackets,
        table(
            ["cell", "rule", "recipe"],
            {score: spread(score) for score in ("train", "2-50", "51-102")},
            "Per cent right: the median, and the range over seeds. Mali reports as little as 8%.",
        ),
        claims=[
            Claim(
                "Ungated cells fall short of the LSTM",
                "mi-lstm's lead at 51-102",
                lambda r: (
                    r.where(cell="mi-lstm")["51-102"].mean(axis=-1)
                    - means(r, "51-102", cell=["elman", "mi-rnn"]).max(axis=0)
                ),
            )
        ],
        quick=QUICK,
        full={**SEARCH, "rule": RULES},
    ),
    "mali-optimizers": Experiment(
        "Mali, section 5.1: four optimisers at a rate of 0.2",
        6,
        [
            {
                "task": COUNTING,
                "cell": "mi-lstm",
                "rule": "bptt",
                "recipe": "paper",
                "optimizer": OPTIMIZERS,
                "seeds": 10,
            },
            SECOND_CHANCE,
        ],
        measures.brackets,
        table(
            ["task", "cell", "rule"],
            {name: under(spread("validation"), optimizer=name) for name in OPTIMIZERS},
            "Per cent of the validation strings right: the median, and the range over seeds.",
        ),
        quick=QUICK,
        full={"cell": ["mi-lstm", "mi-gru"], "rule": RULES, "hidden": WIDTHS},
    ),
}
