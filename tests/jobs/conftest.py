import pytest

from kmeans_jobs.connection import connect
from kmeans_jobs.settings import Settings


@pytest.fixture
def client(redis_url):
    with connect(Settings(redis_url=redis_url, redis_timeout=30)) as connection:
        yield connection
