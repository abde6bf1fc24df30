"""1,000 jobs through 50 SIGKILLs, ten of each kind, at the default settings."""

import random
from pathlib import Path

from benchmarks.timing import print_table
from kmeans_client import Client
from tests.chaos import survive
from tests.disturbance import KILLS, SlowJob
from tests.stack import Stack


def run(data: Path) -> None:
    victims = list(KILLS) * 10
    random.Random(0).shuffle(victims)
    with Stack() as stack, Client(stack.url) as client:
        tally = survive(stack, client, SlowJob.lasting(0.25, client), victims)
    titles = [name.replace("_", " ").capitalize() for name in ("kills", *tally._fields)]
    print_table(titles, [[len(victims), *tally]])
