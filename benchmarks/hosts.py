"""Workers on separate hosts share one queue, and a job survives the loss of its host.

Each host is a network namespace with one link to Redis's, used over TLS with a password. The
machine's own network is not touched. Needs Linux, root and iproute2.
"""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import print_table
from kmeans_client import Client
from tests.disturbance import SlowJob, ended_count, runner
from tests.secured_redis import SecuredRedis
from tests.stack import START_TIMEOUT, Process, Stack, wait_until

HOSTS = 2
SHARED_JOBS = 20


def run(data: Path) -> None:
    with _hosts() as (stack, namespaces), Client(stack.url) as client:
        slow = SlowJob.lasting(0.5, client)
        wait_until(lambda: _each_has_worked(stack, client), START_TIMEOUT)
        rows = [_share(stack, client, slow), *_lose_a_host(stack, client, slow, namespaces)]
    print_table(["Step", "Seen"], rows)


def _each_has_worked(stack: Stack, client: Client) -> bool:
    client.cluster([1, 2], k=1)
    return all(worker.events("job succeeded") for worker in stack.workers)


def _share(stack: Stack, client: Client, slow: SlowJob) -> list[str]:
    jobs = [slow.submit(client) for _ in range(SHARED_JOBS)]
    same = sum(slow.is_undisturbed(client, job) for job in jobs)
    ran_on = [runner(stack, job)[0] for job in jobs]
    shares = " and ".join(str(ran_on.count(worker)) for worker in stack.workers)
    return [f"{SHARED_JOBS} jobs", f"the hosts ran {shares}; {same} gave the same result"]


def _lose_a_host(
    stack: Stack, client: Client, slow: SlowJob, namespaces: dict[Process, str]
) -> Iterator[list[str]]:
    commits = ended_count(stack)
    job = slow.submit(client)
    lost, _ = runner(stack, job)
    _ip(f"-n {namespaces[lost]} link set uplink down")
    cut = time.monotonic()
    result = "the same result" if slow.is_undisturbed(client, job) else "ANOTHER RESULT"
    host = "the SAME host" if runner(stack, job, attempt=2)[0] is lost else "the other host"
    seconds = time.monotonic() - cut
    yield ["A host's link is cut during a job", f"ended on {host} in {seconds:.0f} s, {result}"]

    _ip(f"-n {namespaces[lost]} link set uplink up")
    restored = time.monotonic()
    wait_until(lambda: lost.events("late result refused", job_id=job.id), timeout=120)
    commits = ended_count(stack) - commits
    yield ["The link returns", f"its late result is refused; commits of the job: {commits}"]

    for worker in stack.workers:
        if worker is not lost:
            worker.kill()
    client.wait(slow.submit(client), timeout=120)
    seconds = time.monotonic() - restored
    yield ["The other host is killed", f"the first ran a new job {seconds:.0f} s after its return"]


@contextlib.contextmanager
def _hosts() -> Iterator[tuple[Stack, dict[Process, str]]]:
    with contextlib.ExitStack() as cleanup:
        store = cleanup.enter_context(_namespace("redis"))
        addresses = {}
        for number in range(HOSTS):
            host = cleanup.enter_context(_namespace(f"worker{number}"))
            addresses[host] = _link(store, host, number)
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        redis = SecuredRedis(folder, list(addresses.values()), prefix=_inside(store))
        stack = cleanup.enter_context(Stack(workers=0, redis=redis))
        namespaces = {
            stack.add_worker(_inside(host), redis_url=redis.tls_url(address)): host
            for host, address in addresses.items()
        }
        stack.wait_ready()
        yield stack, namespaces


@contextlib.contextmanager
def _namespace(role: str) -> Iterator[str]:
    name = f"kmeans-{os.getpid()}-{role}"
    _ip(f"netns add {name}")
    try:
        yield name
    finally:
        _ip(f"netns delete {name}")


def _link(store: str, host: str, number: int) -> str:
    """Join two namespaces with a cable, and return the address of the store's end."""
    _ip(f"-n {store} link add port{number} type veth peer name uplink netns {host}")
    for namespace, device, end in ((store, f"port{number}", 1), (host, "uplink", 2)):
        _ip(f"-n {namespace} address add 10.0.{number}.{end}/24 dev {device}")
        _ip(f"-n {namespace} link set {device} up")
    return f"10.0.{number}.1"


def _inside(namespace: str) -> list[str]:
    return ["ip", "netns", "exec", namespace]


def _ip(arguments: str) -> None:
    subprocess.run(["ip", *arguments.split()], check=True)
