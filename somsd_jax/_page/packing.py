"""JSON values and arrays as compact text. `browser/data/unpack.js` reads it."""

import base64
import gzip
import json
from typing import Any

import numpy as np
from jaxtyping import Shaped

from .._base.arrays import factorize

_WHOLE_TYPES = np.uint8, np.int8, np.uint16, np.int16, np.int32


def packed(value: Any) -> str:
    """Base 64, so no text of the user's can end the element that holds it. Arrays are flattened."""
    chunks: list[bytes] = []
    size = 0

    def place_of(array: np.ndarray) -> dict[str, Any]:
        nonlocal size
        array = _narrowest(array.ravel())
        # All the first bytes, then all the second: the high ones are much alike, and so pack well.
        little_endian = array.astype(array.dtype.newbyteorder("<"))
        chunks.append(little_endian.view(np.uint8).reshape(-1, array.itemsize).T.tobytes())
        size += array.nbytes
        return {"dtype": array.dtype.name, "start": size - array.nbytes, "length": len(array)}

    text = json.dumps(value, separators=(",", ":"), allow_nan=False, default=place_of)
    return base64.b64encode(gzip.compress(b"".join([text.encode(), b"\0", *chunks]), 4, mtime=0)).decode()


def coded(texts: Shaped[np.ndarray, " n"]) -> dict[str, Any]:
    """The page's `Texts`, for objects that are all str."""
    names, values = factorize(texts)
    return {"names": names, "values": values}


def _narrowest(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "f":
        return array
    low, high = array.min(initial=0), array.max(initial=0)
    fitting = (kind for kind in _WHOLE_TYPES if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max)
    return array.astype(next(fitting, np.float64))
