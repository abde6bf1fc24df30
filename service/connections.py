"""A gunicorn worker that slow clients cannot tie up.

The stock threaded worker gives a thread to a connection at its first byte and lets it wait there
for ever, and it closes connections with a blocking wait in its event loop. Here the event loop
gathers each small request whole before it takes a thread, and does the closing too.
"""

import contextlib
import re
import selectors
import socket
import struct
import time
from concurrent.futures import Future
from functools import partial
from typing import Any

from gunicorn.http.unreader import SocketUnreader
from gunicorn.workers.gthread import ThreadWorker

from service.body import GATHERED_BYTES
from service.problems import unparsed

MAX_HEAD_BYTES = 1 << 16
RECEIVE_BYTES = 1 << 16
LINGER_SECONDS = 5
CROWDED_SECONDS = 2
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,18})")


class PacedUnreader(SocketUnreader):  # type: ignore[misc]
    """Reads a large body. Waiting uses up patience, and bytes at `min_rate` earn it back."""

    def __init__(self, sock: socket.socket, patience: float, min_rate: int) -> None:
        super().__init__(sock)
        self._most, self._min_rate = patience, min_rate
        self.patience = patience

    def chunk(self, size_hint: int | None = None) -> bytes:
        started = time.monotonic()
        self.sock.settimeout(max(self.patience, 1e-3))
        try:
            data: bytes = super().chunk(size_hint)
        finally:
            self.sock.settimeout(None)
        earned = len(data) / self._min_rate - (time.monotonic() - started)
        self.patience = min(self._most, self.patience + earned)
        if self.patience <= 0:
            raise TimeoutError
        return data


class GatheringWorker(ThreadWorker):  # type: ignore[misc]
    def run(self) -> None:
        self._settings = self.app.settings
        self._parked: dict[Any, float] = {}  # connection -> when it was parked
        self._next_check = 0.0
        super().run()

    def handle_exit(self, sig: int, frame: object) -> None:
        super().handle_exit(sig, frame)
        self.method_queue.defer(self.wsgi.extensions["kmeans"].waiters.close)

    def enqueue_req(self, conn: Any) -> None:
        """gunicorn calls this for a new connection, and for the next request on an old one."""
        timeout = self._settings.receive_timeout
        if not conn.initialized:
            conn.init()
            conn.parser.unreader = PacedUnreader(conn.sock, timeout, self._settings.min_upload_rate)
            send_timeout = struct.pack("ll", int(timeout), int(timeout % 1 * 1e6))
            with contextlib.suppress(OSError):
                conn.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, send_timeout)
        conn.parser.unreader.patience = timeout
        self._gather(conn, bytearray(conn.parser.unreader.take_buffered()))

    def _gather(self, conn: Any, gathered: bytearray, _: object = None) -> None:
        data = _receive(conn.sock)
        gathered += data or b""
        if _is_ready(gathered):
            self._unpark(conn)
            conn.parser.unreader.unread(gathered)
            super().enqueue_req(conn)
        elif data == b"":
            self._close(conn)
        elif conn not in self._parked:
            self._park(conn, partial(self._gather, conn, gathered), self._settings.receive_timeout)

    def _keepalive_after(self, conn: Any, keepalive: bool) -> bool:
        """Keep the connection if what is left of the body can be skipped without waiting."""
        conn.parser.unreader.patience = 0
        return keepalive and bool(conn.parser.finish_body(max_bytes=GATHERED_BYTES + 1))

    def finish_request(self, conn: Any, future: Future[bool]) -> None:
        if not future.cancelled() and not future.exception() and future.result():
            super().finish_request(conn, future)
            return
        # Closing with unread bytes would reset the connection and lose the answer, a 413 perhaps.
        try:
            conn.sock.shutdown(socket.SHUT_WR)
        except OSError:
            self._close(conn)
        else:
            self._park(conn, partial(self._discard, conn), LINGER_SECONDS)

    def handle_error(
        self, _req: object, sock: socket.socket, _peer: object, error: Exception
    ) -> None:
        """gunicorn's own answer is HTML, and its log line quotes the request, keys and all."""
        with contextlib.suppress(OSError):
            sock.sendall(unparsed(error).message())

    def _discard(self, conn: Any, _: object) -> None:
        if _receive(conn.sock, 1 << 20) == b"":
            self._close(conn)

    def murder_pending(self) -> None:
        """gunicorn calls this on each turn of its loop."""
        now = time.monotonic()
        if now < self._next_check:
            return
        self._next_check = now + 0.2
        crowded = self.nr_conns >= self.worker_connections or not self.alive
        for conn, since in list(self._parked.items()):
            if now > conn.timeout or (crowded and now > since + CROWDED_SECONDS):
                self._close(conn)

    def _park(self, conn: Any, on_readable: object, seconds: float) -> None:
        self._parked[conn] = time.monotonic()
        conn.timeout = time.monotonic() + seconds
        self.poller.register(conn.sock, selectors.EVENT_READ, on_readable)

    def _unpark(self, conn: Any) -> None:
        if self._parked.pop(conn, None):
            self.poller.unregister(conn.sock)

    def _close(self, conn: Any) -> None:
        self._unpark(conn)
        self.nr_conns -= 1
        conn.close()


def has_hung_up(sock: socket.socket) -> bool:
    return _receive(sock, 1, socket.MSG_PEEK) == b""


def _receive(sock: socket.socket, size: int = RECEIVE_BYTES, flags: int = 0) -> bytes | None:
    """What has arrived: None if nothing yet, and empty if the client has gone."""
    try:
        return sock.recv(size, socket.MSG_DONTWAIT | flags)
    except BlockingIOError:
        return None
    except OSError:
        return b""


def _is_ready(gathered: bytearray) -> bool:
    """Whether a thread should take over. Judging the request is left to gunicorn's parser."""
    head_end = gathered.find(b"\r\n\r\n", 0, MAX_HEAD_BYTES)
    if head_end < 0:
        return len(gathered) >= MAX_HEAD_BYTES
    head = gathered[:head_end].lower()
    declared = CONTENT_LENGTH.search(head)
    length = int(declared[1]) if declared else 0
    return (
        length > GATHERED_BYTES or b"\r\nexpect:" in head or len(gathered) >= head_end + 4 + length
    )
