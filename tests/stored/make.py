"""Write one file of each kind for the current format: ``python tests/stored/make.py``.

Files of a released format stay here for ever, so this never replaces one.
"""

import json
from pathlib import Path

import numrnn as nr
from numrnn.model.storage import FORMAT_VERSION

IDS = [0, 1, 1, 0, 1]
CHECKPOINT = {"task": "anbn", "cell": "gru", "rule": "dtp", "seeds": 2, "epochs": 3}


class Mine(nr.cells.LSTM):
    pass


def models():
    yield from ((cell, nr.Model(cell, task="anbn", hidden=2)) for cell in nr.cells.CELLS)
    yield "ensemble", nr.Model("lstm", task="shuffle2:crossing=false", hidden=2, seeds=[3, 7])
    yield "layers", nr.Model("mi-gru:bare=true", 2, 2, 3, layers=2, dtype="float64")
    yield "memory", nr.Model("lstm", task="copy:delay=3", hidden=2, memory="gated:top=2,every=1")
    yield "text", nr.Model("gru", task=nr.tasks.Text("a text", "\n $<aé\U0001f600"), hidden=2)
    yield "own-cell", nr.Model(Mine, task="dyck1", hidden=2)


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"format-{FORMAT_VERSION}")
    folder.mkdir()
    found = dict(models())
    for name, model in found.items():
        model.save(folder / f"{name}.npz")
    found["checkpoint"] = nr.train(**CHECKPOINT, checkpoint=folder / "checkpoint.npz").model
    expected = {
        name: {
            "model": repr(model),
            "alphabet": model.alphabet,
            "last": model.predict(IDS)[..., -1, :].tolist(),
        }
        for name, model in found.items()
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")
