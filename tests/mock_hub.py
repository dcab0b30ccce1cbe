"""A Hugging Face Hub on loopback, which serves the models in local folders."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

# The client reads its variables when it is imported, and must not keep those of one test.
import huggingface_hub.constants  # noqa: F401
import pytest

from ecphora.core import models, reader
from ecphora.core.models.catalogue import DEFAULT_MODEL, PINNED_REVISIONS
from ecphora.core.models.files import find_model


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.revisions = {}  # for each model, its folders by commit; the last is the main branch
        self.requests = []
        self.downloads = []  # the names of the files that were sent
        self.before_sending = lambda file: None  # if it returns a status, that is sent instead

    def publish(self, name, folder, commit=None):
        commit = commit or PINNED_REVISIONS.get(name) or "a" * 40
        self.revisions.setdefault(name, {})[commit] = folder

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        match urlsplit(self.path).path.split("/")[1:]:
            case ["api", "models", owner, model, *rest]:
                revision, file = rest[-1] if rest else "main", None
            case [owner, model, "resolve", revision, *parts]:
                file = "/".join(parts)
            case _:
                return self.send_error(404)
        revisions = self.server.revisions.get(f"{owner}/{model}", {})
        commit = next(reversed(revisions), None) if revision == "main" else revision
        if commit not in revisions:
            return self.send_error(404)
        folder = revisions[commit]
        return self._send_file(commit, folder, file) if file else self._send_list(commit, folder)

    do_HEAD = do_GET

    def _send_list(self, commit, folder):
        files = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
        siblings = [{"rfilename": file.as_posix()} for file in files]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"id": "a/b", "sha": commit, "siblings": siblings}).encode())

    def _send_file(self, commit, folder, file):
        path, is_download = folder / file, self.command == "GET"
        if is_download and (status := self.server.before_sending(file)):
            self.send_error(status)
            return
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", hashlib.sha1(str(path).encode()).hexdigest())
        self.send_header("Content-Length", str(path.stat().st_size))
        self.end_headers()
        if is_download:
            self.server.downloads.append(file)
            with path.open("rb") as content:
                shutil.copyfileobj(content, self.wfile)

    def log_message(self, *_):
        pass


@pytest.fixture
def new_machine(tmp_path, monkeypatch):
    """No model has been downloaded or loaded. Gives the folder for downloads."""
    monkeypatch.setenv("HF_HOME", str(tmp_path / "huggingface"))
    for name in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "caches"))
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    monkeypatch.setattr(models, "_loaded_models", {})
    monkeypatch.setattr(reader, "_shared", reader._SharedModels())
    return tmp_path / "huggingface"


@pytest.fixture
def hub(new_machine, monkeypatch):
    """The only hub that a new machine can reach. It starts with no models."""
    hub = Hub()
    threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    yield hub
    hub.stop()


@pytest.fixture(scope="session")
def real_models(scratch_home):
    """The folders of the default models, for a hub to serve."""
    return {name: find_model(name).folder for name in (DEFAULT_MODEL, *reader.READING_MODELS)}


@pytest.fixture
def no_reader(real_models, hub):
    """A machine with the embedder alone, and a hub that has the reader."""
    for name, folder in real_models.items():
        hub.publish(name, folder)
    find_model(DEFAULT_MODEL)
    hub.requests.clear()
    hub.downloads.clear()
    return hub
