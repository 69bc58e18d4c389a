"""Each mistake gets one message that names it, before any long work."""

import re
import signal

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

import numrnn as nr
from numrnn.cli import main
from numrnn.training.trainer import Trainer


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


COMMANDS = {
    "trian anbn": "Did you mean 'train'",
    "train dyk1": "Did you mean 'dyck1'",
    "train anbn --cell lsmt": "Did you mean 'lstm'",
    "train anbn --rate nan": "rate must be",
    "train anbn --clip 0": "clip must be",
    "train anbn --hidden 0": "hidden must be",
    "train anbn --seed 1 --seeds 2": "not both",
    "train anbn --out missing/m.npz": "is missing",
    "train anbn --out m.npz": "exists",
    "train dyck1 --data m.npz --out m.npz --overwrite": "would replace",
    "train anbn --checkpoint m.npz": "not a checkpoint",
    "train anbn --cell gru --hardening 2": "no saturation penalty",
    "train copy --recipe exact": "formal languages",
    "train dyck1 --data missing.txt": "missing.txt: No such file",
    "eval missing.npz": "missing.npz: No such file",
    "sample m.npz": "needs a language model",
    "prove m.npz --seed 9": "no seed 9",
    "prove m.npz --longest 0": "longest must be",
    "plot m.npz --kind stack": "has no stack",
    "plot m.npz --out p.docx": "picture format",
    "demo --animation a.mp4": "gif",
    "demo --seeds 0": "seeds must be",
    "demo --models m.npz": "is a file",
    "sweep anbn --hidden 2 x": "hidden must be",
    "sweep anbn --workers 0": "workers must be",
    "sweep anbn --workers 2 --scheduler x": "not both",
    "sweep anbn --out m.npz": "is a file",
    "reproduce": "--list",
    "reproduce drift tabel3": "Did you mean 'mali-table3'",
    "mark .": "no notebooks",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_names_the_mistake_and_trains_nothing(command, counter, capsys, monkeypatch):
    counter.save("m.npz")
    monkeypatch.setattr(Trainer, "update", lambda _: pytest.fail("training began"))
    assert main(command.split()) == 2
    [message] = capsys.readouterr().err.splitlines()
    assert COMMANDS[command] in message


def test_names_forgive_case_and_spelling():
    run = nr.train("Dyck-1", "MI_LSTM", "KFRTRL", recipe="Tuned", characters=100, progress=False)
    assert (run.model.task.name, type(run.rule)) == ("dyck1", nr.rules.KFRTRL)


CALLS = {
    "predict": lambda model: model.predict("()"),
    "trace": lambda model: model.trace("()"),
    "accepts": lambda model: model.accepts("()"),
    "step": lambda model: model.step("("),
    "gradient": lambda model: nr.gradient(model, model.task.batch("()")),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_nan_weight_is_named(counter, call):
    counter.params["U_f"][...] = np.nan
    with pytest.raises(ValueError, match=r"U_f.*NaN"):
        CALLS[call](counter)


@pytest.mark.parametrize(
    "call",
    [nr.prove, nr.reach, nr.evaluate, nr.analysis.diagnose, nr.analysis.machine, nr.plots.sheet,
     nr.plots.accuracy, nr.Updater, nr.Stream, lambda run: nr.accuracy(run, ["ab"]),
     lambda run: nr.gradient(run, None), lambda run: nr.plots.states(run, "ab")],
)  # fmt: skip
def test_a_run_in_place_of_its_model_is_named(call):
    with pytest.raises(TypeError, match=r"run\.model"):
        call(nr.train("anbn", epochs=1, progress=False))


SLIPS = [
    (lambda m: nr.Updater(m).update(nr.gradient(m, m.task.batch("()")), 0.1), "loss, grads ="),
    (lambda m: nr.Updater(m).update(m.params, -1), "rate must be"),
    (lambda m: nr.Updater(m, recurrent_decay=np.nan), "recurrent_decay must be"),
    (lambda m: nr.accuracy(m, ["()", ")("]), "not a word of dyck1"),
    (lambda m: nr.accuracy(m, [1, 2]), "at least one string"),
    (lambda m: m.step("(", [np.nan, 0]), "NaN"),
    (lambda m: m.predict([[1e300, 0]]), "too large for float32"),
    (lambda m: m.predict([[0, 1], [0]]), "differ in length"),
    (lambda m: m.save(None), "path of a file"),
    (lambda m: nr.load(m), "path of a file"),
    (lambda m: nr.train("dyck1", data=["()"]), "path of a file"),
    (lambda m: nr.get_task(nr.tasks.Dyck), "Give an instance"),
    (lambda m: nr.Model("lstm", 2, 2, 2, gate_bias=1e300), "gate_bias must be"),
    (lambda m: m.task.sample(1, 2, 4, rng=-1), "rng must be"),
    (lambda m: nr.analysis.credit(m, ["()"]), "nr.Batch"),
    (lambda m: nr.analysis.signals(m, "(())", loss_at=2.5), "loss_at"),
    (lambda m: nr.check_rule("bptt", lengths=()), "lengths is empty"),
    (lambda m: nr.plots.steps(m, 0), "n must be"),
    (lambda m: nr.plots.states(m, "()", ax=np.zeros(2)), "one Axes"),
    (lambda m: nr.plots.side_by_side([m], "()"), "by name"),
    (lambda m: nr.sweep({"task": "anbn"}, "out", measure="reach"), "must be a function"),
]


@pytest.mark.parametrize(("slip", "message"), SLIPS, ids=[message for _, message in SLIPS])
def test_a_call_names_the_mistake(counter, slip, message):
    with pytest.raises((ValueError, TypeError), match=message):
        slip(counter)


def test_ctrl_c_keeps_the_work_with_no_checkpoint_asked_for(tmp_path, monkeypatch):
    settings, update = {"recipe": "exact", "epochs": 20, "progress": False}, Trainer.update

    def interrupted(trainer):
        if trainer.used["updates"] == 7:
            signal.raise_signal(signal.SIGINT)
        return update(trainer)

    unbroken = nr.train("anbn", **settings)
    assert not list(tmp_path.iterdir())
    monkeypatch.setattr(Trainer, "update", interrupted)
    with pytest.raises(KeyboardInterrupt) as stop:
        nr.train("anbn", **settings)
    [path] = tmp_path.iterdir()
    assert path.name in str(stop.value)
    resumed = nr.train("anbn", **settings, checkpoint=path)
    np.testing.assert_array_equal(resumed.model.params["W_g"], unbroken.model.params["W_g"])


@pytest.mark.slow
def test_the_stop_button_of_a_notebook_keeps_the_work(tmp_path):
    code = (
        "import numrnn as nr\n"
        "class Talking(nr.rules.BPTT):\n"
        "    def learn(self, episode): print('training', flush=True)\n"
        "nr.train('dyck1', rule=Talking, epochs=1000, progress=False)"
    )
    manager, client = start_new_kernel(cwd=str(tmp_path))
    try:
        client.execute(code)
        while client.get_iopub_msg(timeout=60)["msg_type"] != "stream":
            pass
        manager.interrupt_kernel()
        while (message := client.get_iopub_msg(timeout=60))["msg_type"] != "error":
            pass
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert nr.load(re.search(r"saved in (.*\.npz)", message["content"]["evalue"])[1]).hidden == 3
