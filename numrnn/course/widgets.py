"""The live demo: three stored networks read whatever the teacher types."""

import io
from importlib import resources
from typing import Any

from numrnn import plots
from numrnn._support.tables import as_html
from numrnn.model import Model, load
from numrnn.model.preconditions import language_of

STORED = {"GRU": "gru.npz", "LSTM": "lstm.npz", "Exact LSTM": "exact-lstm.npz"}
LONGEST = 4000


def stored_networks() -> dict[str, Model]:
    """The median networks of ``numrnn demo``, trained on aⁿbⁿ for n ≤ 10."""
    return {
        name: load(str(resources.files(__package__) / "models" / file))
        for name, file in STORED.items()
    }


def live(networks: dict[str, Model] | None = None) -> Any:
    """Widgets: drag n or type a string, and see each network's states and gates."""
    import ipywidgets

    shown = networks or stored_networks()
    language = language_of(next(iter(shown.values())))
    n = ipywidgets.IntSlider(5, 1, 60, description="n", continuous_update=False)
    typed = ipywidgets.Text(
        description="or type", placeholder="then press Enter", continuous_update=False
    )
    status, picture = (
        ipywidgets.HTML(),
        ipywidgets.Image(format="png", layout={"max_width": "100%"}),
    )

    def show(word: str) -> None:
        if not 0 < len(word) <= LONGEST or language.complaint(word):
            status.value = as_html(language.complaint(word) or f"Type 1 to {LONGEST} symbols.")
            return
        image = io.BytesIO()
        plots.side_by_side(shown, word).savefig(image, format="png", dpi=80)
        picture.value = image.getvalue()
        verdicts = (
            f"{name} {'accepts' if one.accepts(word) else 'rejects'}" for name, one in shown.items()
        )
        truth = "a word" if language.contains([word])[0] else "not a word"
        status.value = as_html(f"{len(word)} symbols, {truth}. {', '.join(verdicts)}.")

    n.observe(lambda _: show(language.deep_words(n.value)[0]), "value")
    typed.observe(lambda _: show(typed.value.strip()), "value")
    show(language.deep_words(n.value)[0])
    return ipywidgets.VBox([ipywidgets.HBox([n, typed]), status, picture])
