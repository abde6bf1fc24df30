"""Fixtures on real processes. The classes behind them are in `tests/stack.py`."""

import contextlib

import pytest

from tests.stack import RedisServer, Stack


@pytest.fixture(scope="session")
def redis_server():
    with contextlib.closing(RedisServer()) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    """An empty Redis that no API or worker is using."""
    redis_server.client.flushall()
    return redis_server.url


@pytest.fixture(scope="session")
def stack():
    """The whole service at its default settings, shared by all tests: do not signal it."""
    with Stack() as shared:
        yield shared


@pytest.fixture
def make_stack():
    """Start a ready `Stack` for this test alone. Its logs are shown if the test fails."""
    with contextlib.ExitStack() as cleanup:

        def make(**arguments):
            own = cleanup.enter_context(Stack(**arguments))
            cleanup.callback(lambda: print(own.logs()))
            return own

        yield make
