import contextlib

import pytest

from kmeans_cli import embedded_redis
from tests.stack import RedisServer, wait_until


@pytest.fixture
def put_on_path(tmp_path, monkeypatch):
    """Hide every server that this machine has, and return a way to add a stand-in."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def put(name, version):
        program = tmp_path / name
        program.write_text(f"#!/bin/sh\necho 'Server v={version} sha=0'\n")
        program.chmod(0o755)
        return program

    return put


def test_a_server_that_is_too_old_is_passed_over(put_on_path):
    put_on_path("redis-server", "6.2.6")
    valkey = put_on_path("valkey-server", "8.0.1")
    assert embedded_redis.executable() == valkey


def test_a_folder_stays_with_the_server_that_wrote_it_while_that_exists(put_on_path, tmp_path):
    def chosen():
        return embedded_redis.command(tmp_path, tmp_path / "socket")[0]

    first = put_on_path("valkey-server", "9.0.0")
    assert chosen() == str(first)
    second = put_on_path("redis-server", "7.0.15")
    assert chosen() == str(first)
    first.unlink()
    assert chosen() == str(second)


def test_the_server_is_private_and_durable(redis_server):
    config = redis_server.client.config_get("*")
    assert (config["port"], config["unixsocketperm"]) == ("0", "600")
    assert (config["appendonly"], config["appendfsync"]) == ("yes", "always")


def test_an_orphaned_server_is_stopped_before_its_folder_is_used_again():
    with contextlib.closing(RedisServer()) as orphan, embedded_redis.claimed(orphan.folder):
        wait_until(lambda: not orphan.running)


def test_a_stale_pid_file_does_not_stop_another_server(redis_server, tmp_path):
    (tmp_path / embedded_redis.PID_FILE).write_text(str(redis_server.pid))
    with embedded_redis.claimed(tmp_path):
        assert redis_server.client.ping()
