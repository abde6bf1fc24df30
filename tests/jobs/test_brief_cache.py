import pytest

from kmeans_jobs.brief_cache import briefly_cached, outlast_caches


def test_an_answer_is_reused_but_never_outlasts_a_change():
    stored, asked = {}, []
    look_up = briefly_cached(lambda *key: asked.append(key) or stored[key])
    with pytest.raises(KeyError):
        look_up("me", "model")
    for revision in range(5):
        stored["me", "model"] = revision
        if revision:  # an error is not cached, so the first needs no wait
            outlast_caches()
        assert {look_up("me", "model") for _ in range(100)} == {revision}
    assert len(asked) < 100
