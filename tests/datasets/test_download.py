import hashlib
import http.server
import io
import os
import socket
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import scipy.io
import scipy.sparse as sp

import benchkit
from benchkit_plugins.datasets import _files

from ..helpers import command

CONTENT = b"a graph"
PATH = Path("data/wiki/wiki.mat")


@pytest.fixture
def server(monkeypatch):
    """Answers with its `content`, or with 404 if that is None, and notes what it was `asked`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            if server.busy:
                server.busy -= 1
                return self.send_error(503)
            self.send_response(200 if server.content else 404)
            self.send_header("Content-Length", server.promised or len(server.content or b""))
            self.end_headers()
            self.wfile.write(server.content or b"")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.asked, server.promised = CONTENT, [], None
        server.busy = 0
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=id))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(_files, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(
            _files.CHECKSUMS, "wiki", {"wiki.mat": hashlib.sha256(CONTENT).hexdigest()}
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_downloads_once(server):
    for _ in range(2):
        assert _files.verified(["wiki/wiki.mat"])[0].read() == CONTENT
    assert server.asked == [f"/{_files._NODE_SKETCH}/wiki.mat"]


def test_a_busy_server_is_asked_again(server):
    server.busy = 2
    assert _files.verified(["wiki/wiki.mat"])[0].read() == CONTENT


def test_a_silent_server_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(_files, "_PATIENCE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(_files, "_HOST", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(benchkit.InputError, match="timed out"):
            _files.verified(["wiki/wiki.mat"])


def test_whoever_may_read_the_folder_may_read_the_file(server):
    before = os.umask(0o022)
    try:
        _files.verified(["wiki/wiki.mat"])
    finally:
        os.umask(before)
    assert PATH.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("content", [None, b"a gra"])
def test_a_failed_download_says_what_to_put_where(server, content):
    server.content = content
    with pytest.raises(benchkit.InputError, match=r"save http://127\S+/wiki.mat as \S+/wiki.mat"):
        _files.verified(["wiki/wiki.mat"])
    assert not list(Path("data").glob("wiki/*"))


@pytest.mark.runs
def test_a_damaged_file_stops_the_run_before_any_training_and_is_kept(server):
    PATH.parent.mkdir(parents=True)
    PATH.write_bytes(b"something else")
    Path("s.yaml").write_text(
        "experiments: [{name: e, datasets: [sbm, wiki], methods: [random], tasks: [clustering]}]"
    )
    with pytest.raises(benchkit.InputError, match=r"(?s)dataset wiki: .*damaged.*http://127"):
        benchkit.run("s.yaml")
    assert PATH.read_bytes() == b"something else"
    assert not Path("results").exists()


def test_fetch_gets_what_a_suite_needs_and_names_what_it_cannot(server, monkeypatch):
    Path("s.yaml").write_text(
        "experiments: [{name: e, datasets: [wiki, sbm], methods: [random], tasks: [clustering]}]"
    )
    server.content = b"a gra"
    said = command("fetch s.yaml", 2)
    assert "sbm: ready, 1,000 nodes" in said
    assert "the download failed: what came has the wrong checksum" in said

    scipy.io.savemat(file := io.BytesIO(), {"network": sp.eye(3, k=1), "group": sp.eye(3)})
    server.content = file.getvalue()
    monkeypatch.setitem(
        _files.CHECKSUMS["wiki"], "wiki.mat", hashlib.sha256(server.content).hexdigest()
    )
    assert "wiki: ready, 3 nodes" in command("fetch s.yaml --dataset wiki")
    assert PATH.read_bytes() == server.content


def test_a_connection_that_breaks_off_leaves_no_file(server):
    server.promised = 2 * len(CONTENT)
    with pytest.raises(benchkit.InputError, match=r"the download failed: .*IncompleteRead"):
        _files.verified(["wiki/wiki.mat"])
    assert not list(Path("data").glob("wiki/*"))
