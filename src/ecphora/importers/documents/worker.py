"""Run parsers in a second process, so that one that crashes, hangs or swells costs one file.

The process is started for the first document and serves the later ones. It ends with this one.
"""

import atexit
import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ecphora import forks
from ecphora.errors import InputError
from ecphora.importers.documents.flow import MAX_DEPTH

MAX_FILE_BYTES = 100_000_000
_TOO_LARGE = (
    f"it or its text is over {MAX_FILE_BYTES // 10**6} MB, which is the limit; split it first"
)
_MAX_MEMORY_BYTES = 10**9  # beyond what the process needs to start
_BASE_SECONDS = 30
_SECONDS_PER_BYTE = 100 / 10**6  # a megabyte of PDF can hold a thousand pages
_MAX_SECONDS = 600
_MEMORY_LIMIT = f"the limit of {_MAX_MEMORY_BYTES // 10**9} GB of memory"
_EXTRA_MODULES = ("pypdfium2", "selectolax", "openpyxl")
_FRAMES_PER_LEVEL = 10  # more than any parser uses for one level of nesting

_idle_workers: list["subprocess.Popen[bytes]"] = []  # each thread that imports takes its own
forks.in_child(_idle_workers.clear)


def parse_in_worker(parser: str, data: bytes, *arguments: object) -> Any:
    """What a parser in this package, such as "rtf:parse", returns. Any failure is an InputError."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(_TOO_LARGE)
    seconds = min(_BASE_SECONDS + _SECONDS_PER_BYTE * len(data), _MAX_SECONDS)
    worker = _take_worker()
    assert worker.stdin and worker.stdout
    started = time.monotonic()
    try:
        pickle.dump((seconds, parser, data, *arguments), worker.stdin)
        worker.stdin.flush()
        result = pickle.load(worker.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        _stop(worker)
        if time.monotonic() - started >= seconds:
            raise InputError(f"reading it took over the limit of {seconds:.0f} seconds") from None
        raise InputError(f"its parser crashed: it is damaged, or passes {_MEMORY_LIMIT}") from None
    except BaseException:  # after Ctrl-C, the next file would get this one's reply
        _stop(worker)
        raise
    _idle_workers.append(worker)
    if isinstance(result, InputError):
        raise result
    return result


def parse_here(parser: str, data: bytes, *arguments: object) -> Any:
    """Like `parse_in_worker`, for a parser that is already in the worker and finds a file."""
    try:
        return pkgutil.resolve_name(f"{__package__}.{parser}")(data, *arguments)
    except InputError:
        raise
    except MemoryError:
        reason = f"reading it passes {_MEMORY_LIMIT}"
    except RecursionError:
        reason = f"its parts are nested over {MAX_DEPTH} deep, which is the limit"
    except Exception as error:  # the libraries raise all kinds for a damaged file
        reason = f"it is damaged ({str(error)[:200] or type(error).__name__})"
        if isinstance(error, ImportError) and str(error.name).startswith(_EXTRA_MODULES):
            reason = "reading it needs the extra `documents`: pip install 'ecphora[documents]'"
    raise InputError(reason)


def _take_worker() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (worker := _idle_workers.pop()).poll() is not None:
            _stop(worker)
        return worker
    # The same modules as here, but none from the current folder, which may be the one imported.
    paths = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": paths},
    )


def _stop(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with suppress(OSError), worker:  # closes its pipes and waits for it
        pass


@atexit.register
def _stop_idle_workers() -> None:
    while _idle_workers:
        _stop(_idle_workers.pop())


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get into a reply
    _limit_memory()
    sys.setrecursionlimit(_FRAMES_PER_LEVEL * MAX_DEPTH)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        seconds, *request = pickle.load(sys.stdin.buffer)
        # This timer ends the process even inside a library's C code, and on every system.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            result = parse_here(*request)
        except InputError as error:
            result = error
        faulthandler.cancel_dump_traceback_later()
        reply = pickle.dumps(result)
        if len(reply) > MAX_FILE_BYTES:  # merged cells can multiply a text
            reply = pickle.dumps(InputError(_TOO_LARGE))
        replies.write(reply)
        replies.flush()
        del request, result, reply


def _limit_memory() -> None:
    if sys.platform == "linux":  # macOS ignores this limit, and Windows lacks it
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash leaves no copy of the document
        with suppress(OSError, ValueError):  # a lower limit is already in force
            used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + _MAX_MEMORY_BYTES,) * 2)
