"""Python values as JSON and numpy arrays, so that reading one back never runs code."""

import base64
import io
import json
import math
from collections import OrderedDict
from collections.abc import Callable
from datetime import date, datetime, time
from hashlib import sha256
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ecphora.errors import InputError

Arrays = list[NDArray[Any]]

_TAG = "$type"
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
_BINARY = {"bytes": bytes, "bytearray": bytearray}
_TIMES: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}
_BUILDERS: dict[str, Callable[[Any], Any]] = {
    **_COLLECTIONS,
    **{name: kind.fromisoformat for name, kind in _TIMES.items()},
    "float": float,
    "dict": dict,
    "OrderedDict": OrderedDict,
    "number": lambda pair: np.dtype(pair[0]).type(pair[1]),
}


class UnsafeValueError(InputError):
    """Only pickle could keep the value."""


def to_data(value: Any) -> Any:
    """A value as plain JSON data. What is plain already stays as it is."""
    arrays: Arrays = []
    layout = _layout_of(value, arrays)
    if not arrays:
        return layout
    archive = io.BytesIO()
    _save(archive, layout, arrays)
    return _tagged("archive", base64.b64encode(archive.getvalue()).decode())


def to_storable(value: Any) -> Any:
    """`to_data`, or else the value itself: JSON takes a subclass of a plain type as that type."""
    try:
        return to_data(value)
    except UnsafeValueError:
        return value


def digest_of(value: Any) -> str:
    arrays: Arrays = []
    layout = json.dumps(_layout_of(value, arrays)).encode()
    return sha256(repr([layout, *(array.tobytes() for array in arrays)]).encode()).hexdigest()


def from_data(data: Any) -> Any:
    """What `to_data` was given. Plain data from anywhere else stays as it is."""
    return _rebuild(data, [])


def write_archive(file: IO[bytes], value: Any) -> None:
    """An .npz file: the value's arrays, and its layout as JSON."""
    arrays: Arrays = []
    _save(file, _layout_of(value, arrays), arrays)


def read_archive(file: IO[bytes]) -> Any:
    with np.load(file, allow_pickle=False) as archive:
        arrays = [archive[f"arr_{place}"] for place in range(len(archive.files) - 1)]
        return _rebuild(json.loads(archive["layout"].tobytes()), arrays)


def _save(file: IO[bytes], layout: Any, arrays: Arrays) -> None:
    np.savez(file, *arrays, layout=np.frombuffer(json.dumps(layout).encode(), np.uint8))


def _tagged(kind: str, value: Any) -> dict[str, Any]:
    return {_TAG: kind, "value": value}


def _layout_of(value: Any, arrays: Arrays) -> Any:
    try:
        return _flatten(value, arrays)
    except RecursionError:
        raise UnsafeValueError("The value contains itself, or is nested too deeply.") from None


def _flatten(value: Any, arrays: Arrays) -> Any:
    """Types are matched exactly, since a subclass would come back as something else."""
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return _tagged("float", repr(value))
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [_flatten(item, arrays) for item in value]
    if kind is dict and _TAG not in value and all(type(key) is str for key in value):
        return {key: _flatten(item, arrays) for key, item in value.items()}
    if kind is dict or kind is OrderedDict:
        return _tagged(kind.__name__, _flatten([[*pair] for pair in value.items()], arrays))
    if kind in _COLLECTIONS.values():
        return _tagged(kind.__name__, _flatten(list(value), arrays))
    if kind in _TIMES.values():
        return _tagged(kind.__name__, value.isoformat())
    if isinstance(value, np.generic) and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return _tagged("number", [value.dtype.name, _flatten(value.item(), arrays)])
    if kind in _BINARY.values():
        arrays.append(np.frombuffer(value, np.uint8))
        return _tagged(kind.__name__, len(arrays) - 1)
    if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        arrays.append(np.asarray(value))
        return _tagged("array" if kind is np.ndarray else "scalar", len(arrays) - 1)
    what = "an array of objects" if kind is np.ndarray else f"a {kind.__name__}"
    raise UnsafeValueError(f"The value holds {what}, which is not plain data, bytes or numbers.")


def _rebuild(layout: Any, arrays: Arrays) -> Any:
    if isinstance(layout, list):
        return [_rebuild(item, arrays) for item in layout]
    if not isinstance(layout, dict):
        return layout
    fields = {key: _rebuild(item, arrays) for key, item in layout.items()}
    if fields.keys() != {_TAG, "value"}:
        return fields
    kind, value = str(fields[_TAG]), fields["value"]
    if kind == "archive":
        return read_archive(io.BytesIO(base64.b64decode(value)))
    if kind in _BINARY and arrays:
        return _BINARY[kind](arrays[value].tobytes())
    if kind in ("array", "scalar") and arrays:
        return arrays[value] if kind == "array" else arrays[value][()]
    return _BUILDERS[kind](value) if kind in _BUILDERS else fields
