import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import numrnn as nr
from numrnn.analysis import noisy_accuracy
from numrnn.cli import main
from numrnn.experiments import EXPERIMENTS, redraw, reproduce, results
from numrnn.experiments.claims import Claim, lead, verdicts
from numrnn.experiments.results import Measured, Results
from numrnn.experiments.variants import Hybrid, SaturatedGRU
from numrnn.training.saturation import Penalty

FIGURES = Path(__file__).parents[1] / "figures"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("experiments")


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name != "fun-anbn")) for name in EXPERIMENTS],
)
def test_every_experiment_runs_at_a_tiny_size(name, out):
    made = reproduce(name, out, "tiny", workers=1, progress=False)
    assert made.files
    assert all(file.stat().st_size > 50 for file in made.files)
    assert len(results.read(out / f"{name}-tiny.csv").runs) == len(EXPERIMENTS[name].points("tiny"))
    assert "numpy" in (out / f"{name}-tiny.settings.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_stored_numbers_are_those_of_todays_grid(name):
    stored = results.read(FIGURES / f"{name}.csv").runs
    wanted = EXPERIMENTS[name].points("usual")
    assert len(stored) == len(wanted)
    for run, point in zip(stored, wanted):
        plain = {k: str(v) for k, v in point.items() if isinstance(v, str | int | float)}
        assert plain.items() - {("seeds", plain["seeds"])} <= run.factors.items()
        assert {len(values) for values in run.scores.values()} == {point["seeds"]}


def test_the_command_lists_and_redraws(tmp_path, capsys):
    assert main(["reproduce", "--list", "--json"]) == 0
    assert [each["name"] for each in json.loads(capsys.readouterr().out)] == list(EXPERIMENTS)
    with pytest.raises(FileNotFoundError, match="Run the experiment first"):
        redraw("drift", tmp_path)
    shutil.copy(FIGURES / "drift.csv", tmp_path)
    assert main(["reproduce", "drift", "--redraw", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "drift.png").exists()


def test_a_run_is_chosen_on_validation_and_never_on_test():
    runs = [
        Measured({"hidden": str(k)}, {"validation": np.full(2, seen), "51-102": np.full(2, test)})
        for k, (seen, test) in enumerate([(80, 99), (90, 5)])
    ]
    assert Results(runs)["51-102"].tolist() == [5, 5]


@pytest.mark.parametrize(
    ("gap", "verdict"), [(30, "reproduced"), (-30, "not reproduced"), (0, "not decidable")]
)
def test_a_verdict_follows_its_interval(gap, verdict):
    scores = {"dtp": np.arange(10.0) + gap, "bptt": np.arange(10.0)[::-1]}
    runs = [Measured({"rule": rule, "recipe": "paper"}, {"x": v}) for rule, v in scores.items()]
    [row] = verdicts([Claim("", "", lambda r: lead(r, "x", ["dtp"]))], Results(runs))
    assert row[-1] == verdict
    low, high = (float(end.replace("−", "-")) for end in row[-2].split(" to "))
    standard_error = (scores["dtp"] - scores["bptt"]).std() / 10**0.5
    assert (high - low) / 2 == pytest.approx(1.96 * standard_error, rel=0.1)


@pytest.mark.parametrize("switches", [*np.ndindex(2, 2, 2)])
def test_the_hybrids_have_true_derivatives(switches):
    assert nr.check_cell(Hybrid(*map(bool, switches)), layers=1)


@pytest.mark.parametrize(("cell", "gate"), [(SaturatedGRU, "z"), ("lstm", "f")])
def test_a_penalty_pushes_a_gate_away_from_one_half(cell, gate):
    model = nr.Model(cell, task="anbn", hidden=2, input_scale=0)
    model.params[f"b_{gate}"][...] = 1, -1
    slope = Penalty(model).gradient(model.stacked_params())[f"b_{gate}"]
    assert np.sign(slope).tolist() == [[-1, 1]]


def test_noise_spoils_a_count_but_not_an_unread_state(counter):
    words = counter.task.words("51-102")[:50]
    assert noisy_accuracy(counter, words, "h") == noisy_accuracy(counter, words, "c", 0) == 1
    assert noisy_accuracy(counter, words, "c") < 0.3
