"""Store Python values that JSON lacks (tuples, sets, bytes, dates, numpy) without using pickle.

Reading a value back therefore never runs code. A value is split into two parts:

- its layout: JSON, in which each type that JSON lacks is tagged, so that the tuple (1, 2) becomes
  {"$type": "tuple", "value": [1, 2]};
- its arrays: the numpy arrays and bytes in it, to which the layout refers by their position.

`ecphora.tiers`, `ecphora.regions` and the LangGraph adapter use this. A `Brain` takes only JSON.
"""

import base64
import io
import json
import math
from collections import OrderedDict
from collections.abc import Callable
from datetime import date, datetime, time
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecphora.errors import InputError

Arrays = list[NDArray[Any]]

_TYPE_KEY = "$type"
# The keys of the next four dicts are type tags, such as "tuple" in {"$type": "tuple", ...}.
_COLLECTION_TYPES = {"tuple": tuple, "set": set, "frozenset": frozenset}
_BINARY_TYPES = {"bytes": bytes, "bytearray": bytearray}
_TIME_TYPES: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}
_DECODERS: dict[str, Callable[[Any], Any]] = {
    **_COLLECTION_TYPES,
    **{tag: time_type.fromisoformat for tag, time_type in _TIME_TYPES.items()},
    "float": float,  # "nan", "inf" or "-inf"
    "dict": dict,
    "OrderedDict": OrderedDict,
    "number": lambda pair: np.dtype(pair[0]).type(pair[1]),  # such as ["float32", 0.5]
}
_NUMPY_NUMBER_KINDS = "biuf"  # numpy's codes for bool, signed integer, unsigned integer and float


class UnsafeValueError(InputError):
    """The value is of a type that only pickle could store."""


class Encoded(NamedTuple):
    layout: Any
    arrays: Arrays


def encode(value: Any) -> Encoded:
    """Split a value into its layout and its arrays, or raise `UnsafeValueError`."""
    arrays: Arrays = []
    try:
        return Encoded(_encode(value, arrays), arrays)
    except RecursionError:
        raise UnsafeValueError("The value contains itself, or is nested too deeply.") from None


def to_data(value: Any) -> Any:
    """A value as plain JSON data, with any arrays in base64. Plain data stays as it is."""
    encoded = encode(value)
    if not encoded.arrays:
        return encoded.layout
    archive = io.BytesIO()
    write_archive(archive, encoded)
    return _tagged("archive", base64.b64encode(archive.getvalue()).decode())


def to_storable(value: Any) -> Any:
    """Like `to_data`, but return the value unchanged if it can't be encoded.

    The brain then stores what JSON can take, such as a `defaultdict` as a dict, and raises
    `InputError` for the rest.
    """
    try:
        return to_data(value)
    except UnsafeValueError:
        return value


def from_data(data: Any) -> Any:
    """The inverse of `to_data`. Plain data that `to_data` didn't make stays as it is."""
    return _decode(data, [])


def write_archive(file: IO[bytes], encoded: Encoded) -> None:
    """Write an .npz file: the arrays as "arr_0", "arr_1" and so on, and the JSON as "layout"."""
    layout_bytes = np.frombuffer(json.dumps(encoded.layout).encode(), np.uint8)
    np.savez(file, *encoded.arrays, layout=layout_bytes)


def read_archive(file: IO[bytes]) -> Any:
    """The value in a file from `write_archive`."""
    with np.load(file, allow_pickle=False) as archive:
        array_count = len(archive.files) - 1  # the other file is the layout
        arrays = [archive[f"arr_{position}"] for position in range(array_count)]
        return _decode(json.loads(archive["layout"].tobytes()), arrays)


def _tagged(tag: str, value: Any) -> dict[str, Any]:
    return {_TYPE_KEY: tag, "value": value}


def _encode(value: Any, arrays: Arrays) -> Any:
    """Return the value's layout, and append its arrays to `arrays`.

    Types are matched exactly, since a subclass would be read back as its base class.
    """
    cls = type(value)
    if cls is float and not math.isfinite(value):
        return _tagged("float", repr(value))
    if value is None or cls in (bool, int, float, str):
        return value
    if cls is list:
        return [_encode(item, arrays) for item in value]
    if cls is dict and _TYPE_KEY not in value and all(type(key) is str for key in value):
        return {key: _encode(item, arrays) for key, item in value.items()}
    if cls is dict or cls is OrderedDict:
        pairs = [[key, item] for key, item in value.items()]
        return _tagged(cls.__name__, _encode(pairs, arrays))
    if cls in _COLLECTION_TYPES.values():
        return _tagged(cls.__name__, _encode(list(value), arrays))
    if cls in _TIME_TYPES.values():
        return _tagged(cls.__name__, value.isoformat())
    is_numpy_scalar = isinstance(value, np.generic)
    # A number wider than 8 bytes would lose digits as a Python float, so it goes in an array.
    if is_numpy_scalar and value.dtype.kind in _NUMPY_NUMBER_KINDS and value.itemsize <= 8:
        return _tagged("number", [value.dtype.name, _encode(value.item(), arrays)])
    if cls in _BINARY_TYPES.values():
        arrays.append(np.frombuffer(value, np.uint8))
        return _tagged(cls.__name__, len(arrays) - 1)
    if (cls is np.ndarray or is_numpy_scalar) and not value.dtype.hasobject:
        arrays.append(np.asarray(value))
        return _tagged("array" if cls is np.ndarray else "scalar", len(arrays) - 1)
    what = "an array of objects" if cls is np.ndarray else f"a {cls.__name__}"
    raise UnsafeValueError(f"The value holds {what}, which is not plain data, bytes or numbers.")


def _decode(layout: Any, arrays: Arrays) -> Any:
    if isinstance(layout, list):
        return [_decode(item, arrays) for item in layout]
    if not isinstance(layout, dict):
        return layout
    fields = {key: _decode(item, arrays) for key, item in layout.items()}
    if fields.keys() != {_TYPE_KEY, "value"}:
        return fields
    tag, value = str(fields[_TYPE_KEY]), fields["value"]
    if tag == "archive":
        return read_archive(io.BytesIO(base64.b64decode(value)))
    if tag in _BINARY_TYPES and arrays:
        return _BINARY_TYPES[tag](arrays[value].tobytes())
    if tag == "array" and arrays:
        return arrays[value]
    if tag == "scalar" and arrays:
        return arrays[value][()]  # indexing with () unwraps an array of no dimensions
    return _DECODERS[tag](value) if tag in _DECODERS else fields
