import hashlib
import http.server
import threading
from pathlib import Path

import pytest

import benchkit
from benchkit_plugins.datasets import _files

CONTENT = b"a graph"
PATH = Path("data/wiki/wiki.mat")


@pytest.fixture
def server(monkeypatch):
    """Answers with its `content`, or with 404 if that is None, and notes what it was `asked`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200 if server.content else 404)
            self.end_headers()
            self.wfile.write(server.content or b"")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.asked = CONTENT, []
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


@pytest.mark.parametrize("content", [None, b"a gra"])
def test_a_failed_download_says_what_to_put_where(server, content):
    server.content = content
    with pytest.raises(benchkit.InputError, match=r"save http://127\S+/wiki.mat as \S+/wiki.mat"):
        _files.verified(["wiki/wiki.mat"])
    assert not list(Path("data").glob("wiki/*"))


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
