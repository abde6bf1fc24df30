"""How every kernel is compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba compiles a callee anew for each integer type and each constant. This makes them one type.
signed = cast(Callable[[Any], int], np.int64)

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()


def kernel(function: Function) -> Function:
    """Compile a function that Python may call. It releases the GIL and is cached on disk."""
    compiled = numba.njit(function, nogil=True, cache=True, error_model="numpy", _nrt=True)
    # Numba checks only the kernel's own file, and would keep stale copies of what it calls.
    # It compares the version before it unpickles an index, whose types may no longer exist.
    index = compiled._cache._cache_file
    index._version = index._source_stamp = f"{numba.__version__} {_DIGEST}"
    return cast(Function, compiled)


def routine(function: Function) -> Function:
    """Compile a part of a kernel that allocates nothing, and so needs no reference counts."""
    return _internal(function, forceinline=False)


def inline(function: Function) -> Function:
    """Like `routine`, for work on one row, where a call would cost more than the work."""
    return _internal(function, forceinline=True)


def _internal(function: Function, *, forceinline: bool) -> Function:
    compiled = numba.njit(
        function,
        error_model="numpy",
        forceinline=forceinline,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    return cast(Function, compiled)
