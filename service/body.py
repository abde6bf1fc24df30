"""Reading a request's body: whole or not at all, and within the process's memory budget."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from flask import request
from gunicorn.http.errors import ParseException

from service.context import current
from service.problems import Problem

GATHERED_BYTES = 1 << 20  # a body up to this size has arrived before a thread sees the request
PIECE_BYTES = 1 << 18
MEMORY_PATIENCE = 10
DECODING_PATIENCE = 30
# The decoded size of these is a small multiple of their own. The others may be compressed.
PLAIN_TYPES = ("application/json", "application/x-npy", "application/x-ndjson", "text/")

Body = bytes | memoryview


@contextmanager
def read_body() -> Iterator[Body]:
    """The body, for as long as the caller needs memory for it and for what it decodes to."""
    context, environ = current(), request.environ
    length = int(environ["CONTENT_LENGTH"]) if environ.get("CONTENT_LENGTH") else None
    if length is None and "HTTP_TRANSFER_ENCODING" not in environ:
        length = 0
    _check_size(length or 0)
    if environ.get("HTTP_CONTENT_ENCODING", "identity").lower() != "identity":
        raise Problem(415, "Send the body uncompressed. Parquet is the format that compresses.")
    small = length is not None and length <= GATHERED_BYTES
    with ExitStack() as held:
        if not small or "HTTP_EXPECT" in environ:
            held.enter_context(context.uploads.holding())
        if length is not None and small:
            body: Body = _read_exactly(length)
        else:
            charge = held.enter_context(context.upload_memory.account(MEMORY_PATIENCE))
            body = _read_chunked(charge) if length is None else _read_large(length, charge)
        if not small or not environ.get("CONTENT_TYPE", "").startswith(PLAIN_TYPES):
            held.enter_context(context.decoders.holding(DECODING_PATIENCE))
        yield body


def _read_exactly(size: int) -> bytes:
    piece = _read(size)
    if len(piece) < size:  # gunicorn hands over a body that was cut off as if it were whole
        raise _cut_off()
    return piece


def _read_large(length: int, charge: Callable[[int], None]) -> memoryview:
    body = np.empty(length, np.uint8).data  # takes memory only as it is filled
    for start in range(0, length, PIECE_BYTES):
        piece = _read_exactly(min(PIECE_BYTES, length - start))
        charge(len(piece))
        body[start : start + len(piece)] = piece
    return body


def _read_chunked(charge: Callable[[int], None]) -> memoryview:
    body = bytearray()
    while piece := _read(PIECE_BYTES):
        _check_size(len(body) + len(piece))
        charge(len(piece))
        body += piece
    return memoryview(body)


def _read(size: int) -> bytes:
    try:
        piece: bytes = request.environ["wsgi.input"].read(size)
    except TimeoutError:
        raise Problem(
            408,
            "The upload stalled or was too slow (KMEANS_RECEIVE_TIMEOUT, KMEANS_MIN_UPLOAD_RATE).",
        ) from None
    except (OSError, ParseException):
        raise _cut_off() from None
    return piece


def _check_size(size: int) -> None:
    limit = current().settings.max_body_bytes
    if size > limit:
        raise Problem(413, f"The body is over the limit of {limit} bytes (KMEANS_MAX_BODY_BYTES).")


def _cut_off() -> Problem:
    return Problem(400, "The body was cut off or badly framed. Nothing was stored.")
