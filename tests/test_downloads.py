"""Downloads from a server of our own, which misbehaves on request."""

import hashlib
import http.server
import os
import threading
import time

import pytest

from numrnn._support import downloads
from numrnn.tasks import corpora

BODY = b"<unk> words " * 200
GOOD = 200, "application/octet-stream", BODY
SILENT, CUT = "silent", "cut"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answers.pop(0)
        if answer == SILENT:
            self.rfile.read(1)  # until the client gives up
            return
        status, kind, body = GOOD if answer == CUT else answer
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", len(body) + (answer == CUT))
        self.end_headers()
        self.wfile.write(body[: 100 if answer == CUT else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        server.url, server.folder = f"http://127.0.0.1:{server.server_port}", tmp_path / "data"
        checksum = f"md5:{hashlib.md5(BODY).hexdigest()}"
        monkeypatch.setattr(corpora, "SOURCES", {"file": (server.url, checksum)})
        monkeypatch.setattr(time, "sleep", lambda _: None)
        monkeypatch.setenv("NUMRNN_DATA", str(server.folder))
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("no_proxy", "localhost")  # so that the system's proxy is not looked up
        yield server
        server.shutdown()


def complaint(server):
    with pytest.raises(OSError, match=r"from http.*/file and put it in .*data, or ") as caught:
        corpora.fetch("file")
    assert os.listdir(server.folder) == []
    return str(caught.value).partition("Download it")[0]


@pytest.mark.parametrize("first", [CUT, (503, "text/html", b""), (200, "text/plain", BODY[1:])])
def test_a_passing_fault_is_tried_again(server, first):
    server.answers = [first, first, GOOD]
    assert corpora.fetch("file").read_bytes() == BODY
    assert os.listdir(server.folder) == ["file"]


def test_silence_times_out(server, monkeypatch):
    monkeypatch.setattr(downloads, "SECONDS_OF_SILENCE", 0.05)
    server.answers = [SILENT] * 3
    assert "timed out" in complaint(server)


@pytest.mark.parametrize(
    ("answer", "cause", "attempts"),
    [
        ((200, "text/html", b"Please log in"), "web page", 3),
        ((200, "application/zip", b"\n<!DOCTYPE html><p>Blocked"), "web page", 3),
        ((200, "text/plain", b"Access denied"), "'Access denied'", 3),
        ((407, "text/html", b""), "407 Proxy Authentication Required", 1),
        ((404, "text/html", b""), "404 Not Found", 1),
        ((502, "text/html", b""), "502 Bad Gateway", 3),
        ((200, "text/plain", BODY + b"!"), "wrong checksum", 3),
    ],
    ids=range(7),
)
def test_the_cause_is_told_truly(server, monkeypatch, answer, cause, attempts):
    monkeypatch.setenv("http_proxy", server.url)
    server.answers = [answer] * attempts
    said = complaint(server)
    assert cause in said
    assert ("checksum" in said) == ("checksum" in cause)
    assert not server.answers


@pytest.mark.parametrize("proxy", ["http://", "http://me:secret@127.0.0.1:port"])
def test_a_mistyped_proxy_is_no_bad_checksum(server, monkeypatch, proxy):
    monkeypatch.setenv("http_proxy", proxy)
    said = complaint(server)
    assert "proxy is set" in said
    assert "checksum" not in said
    assert "secret" not in said


@pytest.mark.skipif(os.name != "posix", reason="modes")
def test_a_class_can_read_what_the_teacher_fetched(server):
    server.answers = [GOOD, GOOD]
    path = corpora.fetch("file")
    (server.folder / "ordinary").touch()
    assert path.stat().st_mode == (server.folder / "ordinary").stat().st_mode
    path.write_bytes(b"damaged")
    assert corpora.fetch("file").read_bytes() == BODY

    server.folder.chmod(0o555)
    os.utime(server.folder, (0, 0))
    assert corpora.fetch("file") == path
    assert server.folder.stat().st_mtime == 0  # nothing was even tried there
    server.folder.chmod(0o755)
