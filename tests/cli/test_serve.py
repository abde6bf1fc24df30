"""`kmeans serve`, as a user starts and stops it."""

import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from kmeans_client import Client
from tests.stack import START_TIMEOUT, Process, environment, free_port, survivors, wait_until

SERVE = [sys.executable, "-m", "kmeans_cli", "serve"]


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "100% of my ; data"


@pytest.fixture
def serve(tmp_path, data_dir):
    started, port = [], free_port()

    def start(**settings):
        command = [*SERVE, "--port", str(port), "--data-dir", str(data_dir)]
        env = environment(api_processes=1, worker_processes=1, **settings)
        server = Process(command, tmp_path / f"serve-{len(started)}.log", env)
        started.append(server)
        server.url = f"http://127.0.0.1:{port}"
        wait_until(lambda: not server.running or "Ready at" in server.log, START_TIMEOUT)
        return server

    yield start
    for server in started:
        server.stop(timeout=60)
        print(server.log)


def family(server):
    return psutil.Process(server.pid).children(recursive=True)


def programs(server):
    """Redis, the API and the worker: the children of supervisord."""
    return [program for child in server.children() for program in child.children()]


def refusal(*arguments, **settings):
    env = environment(**{"port": free_port(), **settings})
    ended = subprocess.run(
        [*SERVE, *arguments], env=env, capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == 1
    [line] = ended.stderr.splitlines()
    return line


def test_it_proves_itself_restarts_what_dies_and_stops_whole(serve, data_dir):
    server = serve()
    assert "(1.33, 1.33) and (8.33, 8.33), SSE 2.67" in server.log
    assert "Another `kmeans serve`" in refusal("--data-dir", str(data_dir))
    with Client(server.url) as client:
        assert list(client.jobs()) == []
        job = client.cluster([1, 2, 8, 9], k=2)
        first_family, victims = family(server), programs(server)
        assert len(victims) == 3
        for program in victims:
            program.kill()
        wait_until(lambda: not survivors(first_family[2:]))
        assert client.cluster([1, 3], k=1).result.sse == 2
        assert client.job(job).result == job.result

    everyone = first_family + family(server)
    os.killpg(server.pid, signal.SIGINT)  # What a terminal does for Ctrl-C.
    assert server.popen.wait(60) == 0
    assert survivors(everyone) == []


def test_after_sigkill_nothing_is_left_and_the_jobs_are_there_at_the_next_start(serve):
    server = serve(api_keys="secret")
    assert "SSE 2.67" in server.log
    with Client(server.url, "secret") as client:
        job = client.cluster([1, 2, 8, 9], k=2)
    everyone = family(server)
    server.kill()

    server = serve(api_keys="secret")
    assert survivors(everyone) == []
    with Client(server.url, "secret") as client:
        assert client.job(job).result == job.result

    everyone = family(server)
    programs(server)[0].parent().kill()
    assert server.popen.wait(60) == 1
    wait_until(lambda: not survivors(everyone))


def test_a_program_that_cannot_start_ends_the_command(serve, data_dir):
    (data_dir / "appendonlydir").mkdir(parents=True)
    (data_dir / "appendonlydir" / "appendonly.aof.manifest").write_text("damaged\n")
    server = serve()
    assert server.popen.wait(60) == 1
    assert "could not start" in server.log
    assert "manifest" in (data_dir / "redis.log").read_text()


def test_a_busy_port_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", str(port))


def test_a_wide_bind_without_keys_gets_one_line():
    assert "KMEANS_API_KEYS" in refusal("--host", "0.0.0.0")


def test_a_bad_setting_gets_one_line():
    assert "KMEANS_MAX_K" in refusal(max_k="many")
