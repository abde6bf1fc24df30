"""How soon work resumes after each kind of SIGKILL, at the default settings."""

import time
from pathlib import Path

from benchmarks.timing import print_table
from kmeans_client import Client
from tests.disturbance import KILLS, SlowJob, runner
from tests.stack import Stack


def run(data: Path) -> None:
    rows = []
    with Stack() as stack, Client(stack.url) as client:
        slow = SlowJob.lasting(0.5, client)
        for victim, kill in KILLS.items():
            job = slow.submit(client)
            worker, pid = runner(stack, job)
            killed = time.monotonic()
            kill(stack, worker, pid)
            client.cluster([1, 2, 8, 9], k=2)
            new_job = time.monotonic() - killed
            same = slow.is_undisturbed(client, job)
            old_job = time.monotonic() - killed
            rows.append([victim, f"{new_job:.1f} s", f"{old_job:.1f} s", "yes" if same else "NO"])
    print_table(["Killed", "A new job has ended", "The running job has ended", "Same result"], rows)
