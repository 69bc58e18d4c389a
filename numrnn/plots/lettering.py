"""Users' characters that the fonts lack. matplotlib would warn of each, whenever it is drawn."""

import warnings
from typing import Any
from weakref import WeakSet

BOX = "□"
_mentioned: WeakSet[Any] = WeakSet()


def families(*preferred: str) -> list[str]:
    """The fonts to try for each character: these, and then those that the user has chosen."""
    from matplotlib import rcParams

    return [*preferred, *rcParams["font.family"]]


def drawable(figure: Any, text: str, *preferred: str) -> str:
    """``text`` with a box for each character that no font has, and one warning for the figure."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    missing = set(text) - {"\n"}
    for family in families(*preferred):
        font = get_font(findfont(FontProperties(family=[family])))
        missing = {symbol for symbol in missing if not font.get_char_index(ord(symbol))}
    if missing and figure not in _mentioned:
        _mentioned.add(figure)
        warnings.warn(
            f"The font lacks some characters, such as {min(missing)!r}, and they are drawn as "
            "boxes. Add a font that has them to matplotlib's setting font.family.",
            stacklevel=3,
        )
    return text.translate(dict.fromkeys(map(ord, missing), BOX))
