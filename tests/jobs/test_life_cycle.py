"""The job table's transitions, against a real Redis."""

import random
import time
from dataclasses import replace

import numpy as np
import pytest

from kmeans_jobs import arrays
from kmeans_jobs.census import Census
from kmeans_jobs.leases import Leases, Outcome
from kmeans_jobs.record import FormatError
from kmeans_jobs.settings import Settings
from kmeans_jobs.store import JobStore, Submission
from tests.stack import wait_until

JOB = Submission("small", b"{}", b"{}", b"[]", {"matrix": np.ones((5, 2))}, 600, 100)
HOUSEKEEPING = {b"kmeans:stats", b"kmeans:swept"}


def outcome(label=0):
    return Outcome(1, b"{}", b"[]", {"labels": np.full(5, label)})


@pytest.fixture
def store(client):
    return JobStore(client, Settings())


@pytest.fixture
def leases(client):
    return Leases(client, Settings())


@pytest.fixture
def lapse(client, leases):
    """Let a job's lease run out, with no gap in the sweeps."""

    def lapse(job_id):
        client.set("kmeans:swept", 1)
        client.zadd("kmeans:running", {job_id: 1}, xx=True)
        return leases.sweep()

    return lapse


def assert_nothing_is_left(client):
    assert set(client.keys()) <= HOUSEKEEPING
    assert Census(client).figures().stats["stored_bytes"] == 0


def test_jobs_are_claimed_oldest_first_within_their_lane(store, leases):
    ids = [
        store.submit("me", replace(JOB, lane=lane))[1].id for lane in ("large", "small", "small")
    ]
    assert [leases.claim("small", token).job_id for token in "ab"] == ids[1:]
    assert leases.claim("small", "c") is None
    assert leases.claim("large", "d").job_id == ids[0]


def test_a_claim_or_a_commit_whose_reply_was_lost_can_be_repeated(client, store, leases):
    first, second = (store.submit("me", JOB)[1].id for _ in range(2))
    lease = leases.claim("small", "a")
    assert leases.claim("small", "a") == lease
    assert leases.succeed(lease, outcome())
    assert leases.succeed(lease, outcome())
    assert store.get("me", first).text("attempts") == "1"
    assert store.status("me", second) == "queued"
    assert Census(client).figures().stats["ended:succeeded"] == 1


def test_a_worker_that_lost_its_lease_can_change_nothing(client, store, leases, lapse):
    job_id = store.submit("me", JOB)[1].id
    late = leases.claim("small", "frozen")
    assert lapse(job_id) == ([job_id], [])
    current = leases.claim("small", "fresh")
    for _ in range(2):  # while the other runs, and after it has finished
        assert not leases.succeed(late, outcome(label=7))
        assert not leases.renew(late, 0.5, "fitting")
        assert not leases.fail(late, "code", "detail")
        assert not leases.release(late)
        assert leases.succeed(current, outcome(label=1))
    assert store.output(job_id, "labels").tolist() == [1] * 5
    assert not client.keys("*frozen*")


def test_a_job_fails_when_its_third_worker_is_lost(store, leases, lapse):
    job_id = store.submit("me", JOB)[1].id
    sweeps = [leases.claim("small", token) and lapse(job_id) for token in "abc"]
    assert sweeps == [([job_id], []), ([job_id], []), ([], [job_id])]
    assert "each of 3 attempts" in store.get("me", job_id).text("error")


def test_a_released_job_keeps_its_place_and_its_attempts(store, leases):
    job_id, _ = (store.submit("me", JOB)[1].id for _ in range(2))
    for token in "abcde":
        lease = leases.claim("small", token)
        assert (lease.job_id, lease.record.text("attempts")) == (job_id, "1")
        assert leases.release(lease)


def test_leases_that_ran_out_while_redis_was_away_get_time_to_be_renewed(client, store, leases):
    job_id = store.submit("me", JOB)[1].id
    lease = leases.claim("small", "a")
    client.zadd("kmeans:running", {job_id: 1})
    assert leases.sweep() == ([], [])
    assert leases.renew(lease, 0.5, "fitting")


def test_a_job_with_no_message_is_noticed(store, leases):
    store.submit("me", JOB)
    assert (leases.missing_messages("small"), leases.missing_messages("large")) == (1, 0)


def test_expiry_frees_every_key(client, store, leases):
    job_id = store.submit("me", replace(JOB, ttl=0.05), "key")[1].id
    time.sleep(0.1)  # The time to live starts when the job ends.
    assert leases.succeed(leases.claim("small", "a"), outcome())
    wait_until(lambda: store.get("me", job_id) is None)
    leases.sweep()
    assert_nothing_is_left(client)


def test_an_upload_whose_process_died_is_forgotten(client, store, leases, monkeypatch):
    stage = arrays.stage
    monkeypatch.setattr(arrays, "stage", lambda *arguments: stage(*arguments)[1] / 0)
    with pytest.raises(ZeroDivisionError):
        store.submit("me", replace(JOB, arrays={"matrix": np.ones(1_000_000)}))
    assert client.keys("*:input")
    assert store.page("me", None, 10, None) == ([], None)
    client.zadd("kmeans:expiry", dict.fromkeys(client.zrange("kmeans:expiry", 0, -1), 1))
    leases.sweep()
    assert_nothing_is_left(client)


def test_a_record_from_a_later_release_is_refused_and_not_misread(client, store):
    job_id = store.submit("me", JOB)[1].id
    client.hset(f"kmeans:job:{job_id}", "format", 2)
    with pytest.raises(FormatError):
        store.get("me", job_id)


@pytest.mark.parametrize("seed", range(5))
def test_in_any_order_of_events_an_ended_job_stays_so_and_delete_frees_all(
    client, store, leases, lapse, seed
):
    rng = random.Random(seed)
    ids, held = [store.submit("me", JOB)[1].id], [leases.claim("small", "first")]
    events = [
        lambda: ids.append(store.submit("me", JOB, rng.choice([None, str(rng.random())]))[1].id),
        lambda: held.extend(filter(None, [leases.claim("small", str(rng.random()))])),
        lambda: leases.succeed(rng.choice(held[-3:]), outcome()),
        lambda: leases.fail(rng.choice(held[-3:]), "code", "detail"),
        lambda: leases.release(rng.choice(held[-3:])),
        lambda: lapse(rng.choice(held[-3:]).job_id),
        lambda: store.cancel("me", rng.choice(ids)),
        lambda: store.delete("me", rng.choice(ids)),
    ]
    ended = {}
    for event in rng.choices(events, [3, 4, 2, 1, 1, 2, 1, 1], k=150):
        event()
        statuses = {r.id: r.status for r in store.page("me", None, 1000, None)[0]}
        ended |= {i: s for i, s in statuses.items() if s not in ("queued", "running")} | ended
        assert all(statuses.get(i, status) == status for i, status in ended.items())
        figures, values = Census(client).figures(), list(statuses.values())
        assert figures.queued["small"] == values.count("queued")
        assert figures.running == values.count("running")
    assert sum(n for name, n in figures.stats.items() if name.startswith("ended:")) == len(ended)
    for job_id in ids:
        store.delete("me", job_id)
    assert_nothing_is_left(client)
