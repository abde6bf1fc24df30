"""`python -m worker.health`: exits with 0 if a worker on this host has reported in lately."""

import os
import socket
import sys

import redis

from kmeans_jobs.census import Census
from kmeans_jobs.connection import connect
from kmeans_jobs.settings import settings_or_exit


def own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def main() -> None:
    try:
        workers = Census(connect(settings_or_exit())).workers()
    except redis.RedisError:
        sys.exit("Redis does not answer")
    if socket.gethostname() not in {name.rpartition(":")[0] for name in workers}:
        sys.exit("no worker on this host has reported in")


if __name__ == "__main__":
    main()
