"""The client against a scripted server, for the answers that a healthy service does not give."""

import json
import pickle
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from kmeans_client import ApiError, Client, KMeansError, UnreachableError

HANG_UP = None
JOB = {
    "id": "0" * 24,
    "status": "queued",
    "created_at": "2030-01-01T00:00:00Z",
    **dict.fromkeys(["started_at", "finished_at", "expires_at", "k", "error", "result"]),
    "attempts": 0,
    "progress": {"fraction": 0, "stage": "queued"},
    "options": {},
    "input": {"rows": 1, "columns": ["x"], "ignored_columns": []},
    "warnings": [],
    "field_of_a_later_release": 1,
}


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.headers, body))
        step = self.server.script.pop(0)
        if step is not HANG_UP:
            status, headers, document = step
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

    do_GET = do_POST = do_DELETE = answer


@pytest.fixture
def scripted():
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()

        def connect(*script, **settings):
            server.script = list(script)
            return Client(f"http://127.0.0.1:{server.server_port}", **settings), server.seen

        yield connect
        server.shutdown()


def test_a_submit_is_repeated_whole_with_one_idempotency_key(scripted):
    client, seen = scripted(HANG_UP, (503, {}, {}), (202, {}, JOB), (202, {}, JOB))
    rows = np.random.default_rng(0).random((200_000, 2))
    client.submit(rows)
    client.submit(rows)
    keys = [headers["Idempotency-Key"] for headers, _ in seen]
    assert keys[0] == keys[1] == keys[2] != keys[3]
    assert all(body.endswith(rows.tobytes()) for _, body in seen)


def test_each_pause_is_the_longer_of_retry_after_and_the_backoff(scripted, monkeypatch):
    client, _ = scripted(*[(503, {"Retry-After": "1"}, {})] * 6, (202, {}, JOB))
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    client.submit([1])
    assert pauses == pytest.approx([1, 1, 1, 2, 4, 8], abs=0.11)


def test_an_answer_from_another_kind_of_server_is_a_plain_error(scripted):
    client, _ = scripted((200, {}, {"hello": "world"}))
    with pytest.raises(KMeansError, match="not the k-means service"):
        client.submit([1])


def test_when_the_retries_run_out_the_error_carries_the_last_problem(scripted):
    client, seen = scripted(*[(429, {}, {"detail": "the queue is full"})] * 2, retries=1)
    with pytest.raises(ApiError, match="the queue is full") as refusal:
        client.submit([1])
    assert len(seen) == 2
    assert pickle.loads(pickle.dumps(refusal.value)).status == 429


@pytest.mark.parametrize("status", [302, 422, 500])
def test_other_answers_are_not_retried_or_followed(scripted, status):
    client, seen = scripted((status, {"Location": "/elsewhere"}, "<html>"))
    with pytest.raises(ApiError, match=str(status)):
        client.submit([1])
    assert len(seen) == 1


def test_a_delete_whose_answer_was_lost_succeeds(scripted):
    client, _ = scripted(HANG_UP, *[(404, {}, {"detail": "unknown"})] * 2)
    client.delete(JOB["id"])
    with pytest.raises(ApiError):
        client.delete(JOB["id"])


def test_waiting_long_polls_and_does_not_spin_when_polls_come_back_early(scripted):
    client, seen = scripted(*[(200, {}, JOB)] * 3)
    with pytest.raises(TimeoutError, match="still queued"):
        client.wait(JOB["id"], timeout=0.9)
    assert [headers["Prefer"] for headers, _ in seen] in ([None], [None, "wait=1"])


def test_a_key_that_no_header_can_carry_is_refused_unquoted():
    with pytest.raises(KMeansError, match=r"^The API key has a character[\w .]+$"):
        Client(api_key="two\nlines")


def test_no_server_is_an_error_that_names_the_url():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(UnreachableError, match=url):
            Client(url.removeprefix("http://"), retries=1).submit([1])
