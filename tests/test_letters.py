"""Bytes that are no letters, and letters that are in no font."""

import warnings
import zipfile

import matplotlib.pyplot as plt
import numpy as np
import pytest

import numrnn as nr
from numrnn.tasks.files import read_chunks


@pytest.mark.parametrize(
    ("encoding", "junk"),
    [("utf-8", b"\xe9"), ("utf-8", b"\0"), ("utf-16-le", b"\0\xdc"), ("shift_jis", b"\xff")],
)
@pytest.mark.parametrize("chunk", [1, 50, 2**22])
def test_undecodable_bytes_are_placed(tmp_path, monkeypatch, encoding, junk, chunk):
    monkeypatch.setattr("numrnn.tasks.files.CHARACTERS_PER_CHUNK", chunk)
    rng, path = np.random.default_rng(chunk), tmp_path / "file.txt"
    for ending in ("\n", "\r\n", "\r"):
        lines = ["天a" * rng.integers(40) for _ in range(rng.integers(1, 150))]
        path.write_bytes(ending.join(lines).encode(encoding) + junk + "a b".encode(encoding))
        place = f"at line {len(lines)}, column {len(lines[-1]) + 1}. It may be damaged"
        with pytest.raises(ValueError, match=f"file.txt is not {encoding.upper()} text {place}"):
            list(read_chunks(path, encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_a_file_cut_inside_a_character_is_told_so(tmp_path, encoding):
    (tmp_path / "cut.txt").write_bytes(("天地\n" * 60 + "玄黄").encode(encoding)[:-1])
    with pytest.raises(ValueError, match=r"line 61, column 2\. It may have been cut"):
        nr.get_task(tmp_path / "cut.txt", encoding=encoding)


def test_a_bad_zip_is_explained(tmp_path):
    path = tmp_path / "text8.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("text8", b"a" * 200 + b"\xff b")
    with pytest.raises(ValueError, match="line 1, column 201"):
        nr.get_task("text8", path)
    whole = path.read_bytes()
    for damaged in (whole[:100], whole.replace(b"\xff b", b"a b")):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="damaged or cut short"):
            nr.get_task("text8", path)


class Heaven(nr.tasks.CountedLanguage):
    alphabet, name = "S天地", "玄黄"

    def word(self, n):
        return "天" * n + "地" * n

    def counters(self):
        return nr.tasks.Counters(["宇"], [[0], [1], [-1]], nr.tasks.AnBn().counters().legal)


def reader(text):
    return nr.Model("lstm", task=nr.tasks.Text("text", "".join(sorted(set(text)))), hidden=2)


def warnings_from(draw):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        figure = draw().figure
        figure.draw_without_rendering()
    plt.close("all")
    return [str(each.message) for each in caught if each.category is UserWarning], figure


@pytest.mark.parametrize(
    "draw",
    [
        lambda model: nr.plots.sheet(model, "天天地地"),
        lambda model: nr.plots.machine(model),
        lambda model: nr.plots.side_by_side({"洪荒": model}, "天地"),
        lambda _: nr.plots.text_sheet(reader("天 (地)\n"), "天 (地) 天\n" * 9),
    ],
)
def test_missing_glyphs_get_one_warning(draw):
    said, _ = warnings_from(lambda: draw(nr.Model("lstm", task=Heaven, hidden=2)))
    assert ["font.family" in each for each in said] == [True], said


def test_a_letter_that_any_chosen_font_has_is_drawn():
    text = "aжא\t"  # the Hebrew is in DejaVu Sans, but not in its Mono
    said, figure = warnings_from(lambda: nr.plots.text(reader(text), text, 0))
    assert (said, [each.get_text() for each in figure.axes[0].texts]) == ([], [*"aжא "])
