"""Keep the graphs that convert.py builds, so that each is built only once.

A graph's file is named by what it was built from and by its own checksum. So one that is out of
date or damaged is never used, and is built again.
"""

import contextlib
import logging
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

from ecphora.core.models.config import Architecture, read_architecture
from ecphora.core.models.hub import hub_home
from ecphora.private_files import private_file
from ecphora.settings import cache_folder, digest

_GRAPH_VERSION = "1"  # raise it when convert.py changes, so that cached graphs are built again
_BYTES_AT_ONCE = 1 << 20

_log = logging.getLogger("ecphora")


def graph_for(weights: Path, adapter: Path | None = None) -> Path | bytes:
    """The file of the graph for a model's safetensors, or the graph itself if it can't be kept."""
    architecture = read_architecture(weights.parent)
    weights = weights.resolve()
    name = _graph_name(weights, architecture, adapter)
    # The first is where the Hub's client keeps what is made from its downloads, so whoever keeps
    # or shares the downloads has the graphs too. It may be read-only.
    folders = (hub_home() / "assets" / "ecphora", cache_folder() / "models")
    for folder in folders:
        if graph := _intact_graph(folder, name):
            return graph

    def build() -> bytes:
        from ecphora.core.models.convert import build_graph

        return build_graph(weights, architecture, adapter)

    for folder in folders:
        with contextlib.suppress(OSError):
            return _build_once(build, folder, name)
    _log.warning("%s can't be written, so each process builds its own graph.", folders[-1])
    return build()


def _graph_name(weights: Path, architecture: Architecture, adapter: Path | None) -> str:
    """Two hashes: of where the weights are, and of all that could change there."""
    # A download is named by its content. Its time of change may not survive a copy of the cache.
    is_download = weights.parent.name == "blobs"
    changed_at = 0 if is_download else weights.stat().st_mtime_ns
    # Two versions of Ecphora, with different adapters, must not delete each other's graphs.
    adapted = str(zlib.crc32(adapter.read_bytes())) if adapter else ""
    place = digest(_GRAPH_VERSION, str(weights) + adapted)
    return f"{place}-{digest(str(architecture), str(changed_at))}"


def _intact_graph(folder: Path, name: str) -> Path | None:
    with contextlib.suppress(OSError):
        for graph in folder.glob(f"{name}-*.onnx"):
            with graph.open("rb") as file:
                if graph.name == _file_name(name, iter(lambda: file.read(_BYTES_AT_ONCE), b"")):
                    return graph
    return None


def _build_once(build: Callable[[], bytes], folder: Path, name: str) -> Path:
    """Of several processes that start together, only the first builds."""
    from filelock import FileLock

    place, _ = name.split("-")
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    # Never take this inside `no_fork`: filelock has handlers of its own, and a fork would deadlock.
    with FileLock(folder / f"{place}.lock"):
        if graph := _intact_graph(folder, name):
            return graph
        for outdated in folder.glob(f"{place}-*.onnx"):
            outdated.unlink()
        content = build()
        graph = folder / _file_name(name, [content])
        with private_file(graph) as file:
            file.write(content)
        return graph


def _file_name(name: str, content: Iterable[bytes]) -> str:
    checksum = 0
    for part in content:
        checksum = zlib.crc32(part, checksum)
    return f"{name}-{checksum:08x}.onnx"
