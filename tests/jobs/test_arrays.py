import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from kmeans_jobs import arrays

any_array = st_numpy.arrays(
    st.sampled_from(["u1", "<i4", "<f4", "<f8", "?"]),
    st_numpy.array_shapes(max_dims=2, min_side=0, max_side=30),
)


def store(client, **named):
    transaction, fields = arrays.stage(client, "key", named)
    transaction.execute()
    return fields


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(any_array, st.integers(0, 40), st.integers(0, 40))
def test_any_run_of_rows_comes_back_as_it_was_stored(client, monkeypatch, array, start, stop):
    monkeypatch.setattr(arrays, "CHUNK", 13)  # so that chunks cut through values and rows
    monkeypatch.setattr(arrays, "TRIP_BYTES", 200)
    client.delete("key")
    assert store(client, a=array) == client.hlen("key")
    found = arrays.load(client, "key", ["a"], slice(start, stop))["a"]
    np.testing.assert_array_equal(found, array[start:stop], strict=True)


def test_a_large_array_is_stored_in_chunks_that_expire_unless_adopted(client):
    array = np.random.default_rng(0).random((150_000, 7))
    store(client, a=array, columns=array.T[:2, :5])
    assert max(map(len, client.hvals("key"))) < 1 << 20
    assert client.ttl("key") > 0
    found = arrays.load(client, "key", ["a", "absent", "columns"])
    assert list(found) == ["a", "columns"]
    np.testing.assert_array_equal(found["a"], array)
    np.testing.assert_array_equal(found["columns"], array.T[:2, :5])


def test_a_missing_chunk_is_an_error_and_not_a_short_array(client):
    store(client, a=np.ones(300_000))
    client.hdel("key", "a:1")
    with pytest.raises(arrays.ArrayGoneError):
        arrays.load(client, "key", ["a"])
