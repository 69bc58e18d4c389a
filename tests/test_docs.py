"""The manual's Python examples run, each page from top to bottom."""

import argparse
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import update_tables

import numrnn as nr
from numrnn.cli.parser import COMMANDS, build_parser
from numrnn.training.recipes.recipe import MEANINGS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ALL_PAGES = [*PAGES, *sorted((ROOT / "lessons").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def examples(page):
    return EXAMPLE.findall(page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(example, names)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda p: p.name)
def test_the_tables_are_those_of_the_stored_numbers(page):
    assert update_tables.filled(page) == page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere_and_commands_parse(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for command in re.findall(
        r"^numrnn (.*)", "".join(re.findall(r"```sh(.*?)```", text, re.S)), re.M
    ):
        build_parser().parse_args(shlex.split(command, comments=True))


def test_the_reference_names_everything():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    settings = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    functions = [name for name in [*nr.plots.__all__, *nr.analysis.__all__] if name.islower()]
    assert [
        name for name in [*nr.__all__, *functions] if not re.search(rf"[`.]{name}`", text)
    ] == []
    assert [name for name in MEANINGS if f"`{name}`" not in settings] == []
    for name, (_, add_arguments) in COMMANDS.items():
        add_arguments(parser := argparse.ArgumentParser(add_help=False))
        flags = re.findall(r"\[(--[\w-]+)", parser.format_usage())
        assert f"| `{name}" in text
        assert [
            f for f in flags if f"`{f}`" not in text and f[2:].replace("-", "_") not in MEANINGS
        ] == []
