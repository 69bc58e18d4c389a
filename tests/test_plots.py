import matplotlib.pyplot as plt
import numpy as np
import pytest

import numrnn as nr
from numrnn import plots


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_states_are_drawn_beside_the_true_depth(counter):
    counter.params["W_g"] *= -1
    ax = plots.states(counter, "(()())")
    [twin] = [other for other in ax.figure.axes if other is not ax]
    assert ax.lines[0].get_ydata().tolist() == [-1, -2, -1, -2, -1, 0]
    assert twin.lines[0].get_ydata().tolist() == [1, 2, 1, 2, 1, 0]
    assert (ax.lines[1].get_label(), ax.lines[1].get_xdata()[0]) == ("first mistake", 0)


def test_a_path_labels_its_points():
    model = nr.Model("lstm", task="anbn", hidden=2, gate_bias=5, input_scale=5)
    ax = plots.path(model, "aabb")
    assert [text.get_text() for text in ax.texts] == ["S", "a1", "a2", "b1", "b2"]
    np.testing.assert_array_equal([text.xy for text in ax.texts], model.trace("aabb")["c"])


def test_gates_steps_and_accuracy_of_a_counter(counter):
    _, ax = plt.subplots()
    assert plots.gates(counter, "()", ax=ax) is ax
    assert {line.get_label(): line.get_ydata().tolist() for line in ax.lines} == {
        "i": [1, 1],
        "f": [1, 1],
        "g": [1, -1],
        "o": [1, 1],
    }
    assert [bar.get_height() for bar in plots.steps(counter, 5).patches] == [1, 1, 1, 1]
    assert set(plots.accuracy(counter).lines[-1].get_ydata()) == {100}


@pytest.mark.parametrize(
    ("cell", "task", "hidden", "panels"), [("elman", "anbncn", 2, 5), ("mi-gru", "shuffle2", 1, 4)]
)
def test_a_sheet_draws(cell, task, hidden, panels):
    figure = plots.sheet(nr.Model(cell, task=task, hidden=hidden, layers=2, seeds=2))
    figure.draw_without_rendering()
    assert len(figure.axes) == panels


def test_accuracy_is_drawn_when_the_training_strings_are_gone():
    task = nr.get_task("dyck1").with_words(["()", "(())()", "((()))()"])
    gone = nr.get_task("dyck1").with_digests(task.own_digests)
    ax = plots.accuracy(nr.Model("lstm", task=gone, hidden=2))
    assert ax.patches[0].get_width() == 8


def test_wrong_requests_are_explained(counter):
    with pytest.raises(ValueError, match=r"model\[k\]"):
        plots.states(counter[[0, 0]], "()")
    with pytest.raises(ValueError, match="two units"):
        plots.path(counter, "()")
    with pytest.raises(ValueError, match="from 0 to 0"):
        plots.gates(counter, "()", unit=3)
