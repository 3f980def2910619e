"""A stand-in for huggingface.co on 127.0.0.1, which serves the tiny models."""

import hashlib
import shutil
import socket
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from mlab.data.models import HUB, WEIGHTS
from tests import stand_ins


class MockHub(ThreadingHTTPServer):
    """`stall` is None, "answer" or "weights": where it falls silent until `go_on`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.headers = [], []
        self.stall, self.stalled, self.go_on = None, Event(), Event()
        self.status, self.spoil, self.hangs_up = 200, lambda name, body: body, False
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def wait_at(self, place):
        if self.stall == place:
            self.stalled.set()
            self.go_on.wait(60)

    def close(self):
        self.go_on.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.removeprefix("/cdn")
        hub.requests.append(self.path)
        hub.headers.append(self.headers)
        hub.wait_at("answer")
        with suppress(ConnectionError):  # a cancelled download has hung up
            if path.endswith(WEIGHTS) and path == self.path:  # as the real one does
                self._answer(302, {"Location": f"/cdn{path}", "Content-Length": 0})
            else:
                self._send(hub, *self._served()[path])

    def _served(self):
        return {
            f"/{model.repository}/resolve/{model.revision}/{file}": (name, file)
            for name, model in HUB.items()
            for file in model.files
        }

    def _send(self, hub, name, file):
        body = hub.spoil(file, (stand_ins.home() / name / file).read_bytes())
        self._answer(hub.status, {"Content-Length": len(body)})
        self.wfile.write(body[: len(body) // 2])
        if file == WEIGHTS:
            hub.wait_at("weights")
        if not (hub.hangs_up and file == WEIGHTS):
            self.wfile.write(body[len(body) // 2 :])

    def _answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def point_at(url, monkeypatch):
    from huggingface_hub import constants

    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@contextmanager
def serving(monkeypatch):
    """The stand-ins also get the real models' places, with their sizes and hashes."""
    for name, model in HUB.items():
        weights = (stand_ins.home() / name / WEIGHTS).read_bytes()
        digest = hashlib.sha256(weights).hexdigest()
        monkeypatch.setitem(HUB, name, replace(model, size=len(weights), sha256=digest))
    hub = MockHub()
    point_at(hub.url, monkeypatch)
    try:
        yield hub
    finally:
        hub.close()


@contextmanager
def no_network(monkeypatch):
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as closed, monkeypatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        point_at(f"http://127.0.0.1:{closed.getsockname()[1]}", patch)
        yield


def copy_of(name, folder):
    return shutil.copytree(stand_ins.home() / name, folder)


def retrained(folder):
    """A ResNet that the hub does not have."""
    from safetensors.torch import load_file, save_file

    if not folder.exists():
        copy_of("resnet-50", folder)
    weights = {name: w.clone() for name, w in load_file(folder / WEIGHTS).items()}
    weights["classifier.1.bias"][7] += 3
    save_file(weights, folder / WEIGHTS, {"trained": "again"})
    return folder
