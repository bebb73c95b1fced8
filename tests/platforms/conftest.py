"""The released programs, under Wine, QEMU and Chromium. `tools/dev platforms` runs these."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from tests.install.conftest import away  # noqa: F401 (a fixture)
from tests.support.packages import unpack


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The page's address, below the root of a plain server, as on GitHub Pages."""
    folder = unpack("web", tmp_path_factory.mktemp("site"))
    handler = partial(QuietHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        server.shutdown()


@pytest.fixture(scope="session")
def browser():
    assert shutil.which("chromium"), "install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
