"""The experiments of Fun et al. Their GRU is ``gru-reset-before``."""

from typing import Any

import numpy as np

from numrnn.core.arrays import Array
from numrnn.experiments import charts, measures, published
from numrnn.experiments.claims import Claim
from numrnn.experiments.experiment import Experiment
from numrnn.experiments.layout import chosen, printed, summary, table, under
from numrnn.experiments.results import Results

GRU = "gru-reset-before"
RATES = [0.03, 0.1, 0.3, 1]
ANBN = {"peephole-lstm": [2], "lstm": [2], GRU: [2, 3]}
ANBNCN = {"peephole-lstm": [4, 8], "lstm": [4, 8], GRU: [4, 5, 8, 10]}


def _grids(task: str, widths: dict[str, list[int]], recipes: list[str]) -> list[dict[str, Any]]:
    """On aⁿbⁿ each model gets the rate at which it best fits its training set."""
    shared = {"task": task, "layers": 1 if task == "anbn" else 2, "seeds": 20}
    search = {"paper": {"rate": [0.3, 0.1] if task == "anbn" else 0.3}, "tuned": {}}
    return [
        {**shared, "cell": cell, "hidden": hidden, "recipe": recipe, **search[recipe]}
        for recipe in recipes
        for cell, hidden in widths.items()
    ]


def _mean_reach(results: Results, cell: str) -> Array:
    """That of the cell's best width."""
    widths = results.where(cell=cell).groups("hidden").values()
    return np.max(
        [run["reach"].mean(axis=-1) for run in widths or [results.where(cell=cell)]], axis=0
    )


_REACH = summary("reach", np.min, np.mean, np.max)
_TABLE = table(
    ["cell", "hidden"],
    {
        "Fun": printed(published.REACH, "task", "cell", "hidden"),
        "paper": under(_REACH, recipe="paper"),
        "its rate": under(chosen("rate"), recipe="paper"),
        "tuned": under(_REACH, recipe="tuned"),
    },
    "Reach: min / mean / max over seeds. The search stops at 1000.",
)
_CLAIMS = [
    Claim(
        "The LSTM counts further than the GRU",
        "the gap in mean reach",
        lambda r: _mean_reach(r, "lstm") - _mean_reach(r, GRU),
        ("task", "recipe"),
    ),
    Claim(
        "Peepholes help",
        "the gain in mean reach",
        lambda r: _mean_reach(r, "peephole-lstm") - _mean_reach(r, "lstm"),
        ("task", "recipe"),
    ),
]
_BOTH = ["paper", "tuned"]

EXPERIMENTS = {
    "fun-anbn": Experiment(
        "Fun, section 2.4: reach on aⁿbⁿ",
        1,
        _grids("anbn", ANBN, _BOTH),
        measures.letters,
        _TABLE,
        claims=_CLAIMS,
        quick={"epochs": 200},
        full={"rate": RATES},
    ),
    "fun-anbncn": Experiment(
        "Fun, section 2.5: reach on aⁿbⁿcⁿ, with two layers",
        7,
        _grids("anbncn", ANBNCN, _BOTH),
        measures.letters,
        _TABLE,
        claims=_CLAIMS,
        quick={"epochs": 100, "max_n": 5},
        full={"rate": RATES, "max_n": 40},
    ),
    "fun-curves": Experiment(
        "Fun, Figures 2 and 3: training and generalisation, tested every 10 epochs",
        5,
        _grids("anbn", ANBN | {"decoupled-gru": [2]}, ["paper"])
        + _grids("anbncn", ANBNCN, ["paper"]),
        measures.letters,
        figure=charts.curves,
        series=["accuracy at epoch", "reach at epoch"],
        quick={"epochs": 100, "max_n": 5, "test_every": 10},
        full={"rate": RATES},
    ),
    "fun-states": Experiment(
        "Fun, Figure 1: the paths of the states",
        1,
        _grids("anbn", {"peephole-lstm": [2], GRU: [2]}, _BOTH),
        measures.letters,
        figure=charts.state_paths,
        series=["unit 0 at step", "unit 1 at step"],
        quick={"epochs": 300},
        full={"rate": RATES},
    ),
    "fun-decoupled": Experiment(
        "Fun, section 4: the decoupled GRU",
        1,
        _grids("anbn", {GRU: [2], "decoupled-gru": [2], "lstm": [2]}, _BOTH),
        measures.letters,
        _TABLE,
        claims=[
            Claim(
                "Decoupling does not rescue the GRU",
                "how much nearer its mean reach is to the GRU's than to the LSTM's",
                lambda r: (
                    _mean_reach(r, "lstm")
                    + _mean_reach(r, GRU)
                    - 2 * _mean_reach(r, "decoupled-gru")
                ),
            )
        ],
        quick={"epochs": 200},
        full={"rate": RATES},
    ),
}
