import json
import os
import threading

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from kmeans_client import ApiError, Client, JobError

ROWS = [[0, 0], [0, 2], [2, 0], [2, 2], [10, 20], [12, 20]]
CENTROIDS = [[1, 1], [11, 20]]
FRAME = pd.DataFrame(ROWS, columns=["a", "b"])


@pytest.fixture(scope="module")
def client(stack):
    with Client(stack.url) as client:
        yield client


@pytest.fixture(scope="module")
def job(client):
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.normal(0, 1, (300, 2)), rng.normal(20, 1, (200, 2)), [[10, -10]]])
    return client.cluster(pd.DataFrame(rows, columns=["a", "b"]), k_max=4)


FORMS = {
    "lists": ROWS,
    "list of arrays": list(np.array(ROWS)),
    "records": FRAME.to_dict("records"),
    "float32": np.array(ROWS, np.float32),
    "big-endian": np.array(ROWS, ">f8"),
    "column-major": np.asfortranarray(ROWS),
    "strided": np.repeat(ROWS, 2, axis=1)[:, ::2],
    "objects": np.array(ROWS, object),
    "pandas": FRAME,
    "pandas with numbered columns": pd.DataFrame(ROWS),
    "pandas with an index": FRAME.set_axis([3.5, 900, -4, 17, 17, 2]),
    "pandas with a mixed column": FRAME.assign(note=["x", 1, "y", "z", None, "w"]),
    "arrow": pa.table(FRAME),
    "csv bytes": FRAME.to_csv(index=False).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_data_gives_the_same_clusters(client, form):
    job = client.cluster(FORMS[form], k=2)
    assert job.result.centroids == CENTROIDS
    assert client.labels(job).tolist() == [0, 0, 0, 0, 1, 1]


WRITERS = {
    "CSV": lambda path: FRAME.to_csv(path, index=False),
    "txt": lambda path: FRAME.to_csv(path, index=False, sep=";"),
    "tsv": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    "json": lambda path: path.write_text(json.dumps({"data": ROWS})),
    "jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
    "npy": lambda path: np.save(path, ROWS),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_is_sent_by_its_suffix(client, tmp_path, suffix):
    path = tmp_path / f"rows.{suffix}"
    WRITERS[suffix](path)
    assert client.cluster(path, k=2).result.centroids == CENTROIDS


def test_a_file_of_several_chunks_and_a_pipe_arrive_whole(client, tmp_path):
    text = b"x\n" + b"1.25\n3.75\n" * 150_000
    (tmp_path / "file").write_bytes(text)
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=(text,), daemon=True).start()
    for name in ("pipe", "file"):
        assert client.cluster(str(tmp_path / name), k=2).result.sizes == [150_000, 150_000]


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    arrays.arrays(
        st.sampled_from(["u1", "<i2", ">i4", "i8", "f2", "f4", "f8"]),
        arrays.array_shapes(max_dims=2),
        elements=st.integers(0, 100),
    )
)
def test_one_cluster_of_any_array_is_its_mean(client, array):
    mean = array.reshape(len(array), -1).mean(axis=0, dtype=float)
    assert client.cluster(array, k=1).result.centroids[0] == pytest.approx(mean)


def test_a_masked_cell_is_a_gap(client):
    masked = np.ma.masked_equal([[1.0], [3.0], [-999.0]], -999)
    assert client.cluster(masked, k=1, missing="mean").result.centroids == [[2]]


def test_in_records_nan_and_none_are_gaps_and_infinity_is_not(client):
    records = [{"x": 1.5}, {"x": 3.5}, {"x": None}, {"x": np.nan}]
    assert client.cluster(records, k=1).result.centroids == [[2.5]]
    with pytest.raises(ApiError, match="Row 4"):
        client.cluster([*records, {"x": np.inf}], k=1)


@pytest.mark.parametrize("copies", [1, 2000])
def test_options_of_any_size_travel_beside_an_array(client, copies):
    rows, weights = np.tile([2, 3, 8, 9, 5000], copies), np.tile([1, 1, 1, 1, 0], copies)
    job = client.cluster(rows, k=np.int64(2), weights=weights, init=np.array([[9], [2]]))
    assert job.result.centroids == [[8.5], [2.5]]


def test_column_names_arrive_as_they_are(client):
    names = ["a, b", "[é & ü]"]
    frame = FRAME.set_axis(names, axis=1).assign(other=FRAME.a / 3)
    assert client.cluster(frame, k=2, columns=names).input.columns == names


def test_the_typed_documents_hold_all_that_the_service_says(client, job, stack):
    def shape(value):
        if isinstance(value, dict):
            return {name: shape(item) for name, item in value.items()}
        return [shape(item) for item in value] if isinstance(value, list) else None

    model = client.save_model("typed", job)
    assert shape(msgspec.to_builtins(job)) == shape(json.loads(client.job_json(job)))
    assert shape(msgspec.to_builtins(model)) == shape(stack.http.get("/v1/models/typed").json())


def test_new_rows_are_labelled_and_scored(client, job):
    rows = np.array([[20, 20], [0, 0], [0, 50]])
    assert client.predict(job, rows[:2]).labels.tolist() == [1, 0]
    found = client.anomalies(job.id, rows, explain=1)
    assert rows[found.is_anomaly].tolist() == [[0, 50]]
    assert found.scores[2] > found.threshold
    assert found.contributions[2][0].column == "b"
    assert not client.anomalies(job, rows, max_distance=100).is_anomaly.any()
    assert client.training_anomalies(job, limit=1).rows.tolist() == [500]


def test_a_rows_verdict_is_the_same_in_a_large_batch_which_comes_back_binary(client, job):
    rows = np.random.default_rng(1).normal(0, 2, (2000, 2))
    large, small = client.anomalies(job, rows), client.anomalies(job, rows[:50])
    assert large.threshold == small.threshold
    for name in ("labels", "distances", "scores", "is_anomaly"):
        np.testing.assert_array_equal(getattr(large, name)[:50], getattr(small, name), strict=True)
    np.testing.assert_array_equal(client.predict(job, rows).labels, large.labels)


def test_a_file_is_scored_with_its_skipped_lines(client, job, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("b,a\n20,20\n\n" + "0,0\n" * 10_000)
    found = client.anomalies(job, path)
    assert found.labels.tolist() == [1] + [0] * 10_000
    assert found.skipped_lines == [3]


def test_a_named_model_is_used_like_a_job(client, job):
    model = client.save_model("client-test", job)
    assert client.model("client-test") == model
    assert model.name in [listed.name for listed in client.models()]
    assert client.predict("client-test", [{"b": 20, "a": 20}]).labels.tolist() == [1]
    client.delete(model)
    with pytest.raises(ApiError) as refusal:
        client.anomalies("client-test", [[0, 0]])
    assert refusal.value.status == 404


def test_pictures_and_report(client, job):
    assert client.plot(job).startswith(b"\x89PNG")
    assert b"<svg" in client.plot(job, "elbow", "svg")
    assert job.id.encode() in client.report(job)


def test_a_refusal_carries_the_problem(client):
    with pytest.raises(ApiError, match="Row 1, column 1") as refusal:
        client.cluster(np.array([[1, 2], [3, np.nan]]), k=1)
    assert refusal.value.status == 422
    assert refusal.value.errors


def test_an_own_idempotency_key_finds_the_first_job(client):
    weights = np.ones(3000)
    first, again = (client.submit(weights, 1, weights=weights, idempotency_key="k") for _ in "12")
    assert first.id == again.id


def test_waiting_listing_cancelling_keys_and_limits(make_stack):
    stack = make_stack(workers=0, api_keys="secret", max_body_bytes=100_000, api_processes=1)
    with Client(stack.url, "wrong") as stranger, pytest.raises(ApiError) as refusal:
        stranger.submit(ROWS)
    assert refusal.value.status == 401

    with Client(stack.url, "secret") as client:
        assert not client.is_ready()
        ids = [client.submit(ROWS, k=2).id for _ in range(130)]
        assert [job.id for job in client.jobs()] == ids[::-1]
        with pytest.raises(TimeoutError):
            client.wait(ids[0], timeout=0.1)
        client.cancel(ids[0])
        with pytest.raises(JobError, match="cancelled"):
            client.wait(ids[0])
        assert [job.id for job in client.jobs("cancelled")] == ids[:1]
        with pytest.raises(ApiError, match="KMEANS_MAX_BODY_BYTES"):
            client.submit(np.zeros((5_000_000, 1)))
