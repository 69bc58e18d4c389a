"""The demo's widgets, in JupyterLab, in a real browser. It needs Chromium or Chrome on the PATH."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import notebooks
import pytest

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextlib.contextmanager
def jupyterlab(folder):
    """A page, and a function from a file's name to its address on a server of our own."""
    from playwright.sync_api import sync_playwright

    token, runtime = secrets.token_hex(), folder / ".runtime"
    homes = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    options = [
        "--no-browser", "--ip=127.0.0.1", f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        *["--allow-root"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]  # fmt: skip
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, stderr=subprocess.DEVNULL,
        env=os.environ | dict.fromkeys(homes, str(runtime)),
    )  # fmt: skip
    try:
        while not (ready := list(runtime.glob("jpserver-*-open.html"))):
            assert server.poll() is None
            time.sleep(0.2)
        url = json.loads(next(ready[0].parent.glob("jpserver-*.json")).read_text())["url"]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE)
            page = browser.new_page(viewport={"width": 1300, "height": 1200})
            page.set_default_timeout(60_000)
            yield page, lambda name: f"{url}lab/tree/{name}?reset&token={token}"
    finally:
        server.terminate()
        server.wait()


@pytest.mark.slow
@pytest.mark.skipif(BROWSER is None, reason="no browser")
def test_the_demo_follows_the_slider_and_the_text(tmp_path):
    shutil.copy(notebooks.HERE / "demo.ipynb", tmp_path)
    with jupyterlab(tmp_path) as (page, address):
        page.goto(address("demo.ipynb"))
        page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.get_by_text("Run All Cells", exact=True).click()
        page.get_by_text("10 symbols, a word. GRU accepts, LSTM accepts").wait_for()
        picture = page.locator("img.widget-image")
        before = picture.screenshot()

        handle = page.locator(".noUi-handle")
        handle.hover()
        page.mouse.down()
        page.mouse.move(handle.bounding_box()["x"] + 400, handle.bounding_box()["y"], steps=4)
        page.mouse.up()
        page.get_by_text("120 symbols, a word. GRU rejects, LSTM accepts").wait_for()
        assert picture.screenshot() != before

        for typed, answer in {
            "aaabb": "5 symbols, not a word. GRU rejects, LSTM rejects",
            "a<b>": "Symbol '<' at column 2",
        }.items():
            page.get_by_placeholder("then press Enter").fill(typed)
            page.keyboard.press("Enter")
            page.get_by_text(answer).wait_for()
