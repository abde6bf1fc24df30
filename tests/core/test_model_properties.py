"""The model against plain NumPy, and the equivalences that it promises."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kmeans_core import Model, fit
from kmeans_core.tails import exceeded_by

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
OPTIONS = [{}, {"scale": "standard"}, {"metric": "cosine"}, {"missing": "mean"}]


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.sampled_from([40, 300, 5000])), draw(st.sampled_from([2, 3, 8, 9, 20])))
    rows = random.standard_t(draw(st.sampled_from([1, 3, 30])), shape)
    rows = rows * random.lognormal(size=shape[1]) + draw(st.sampled_from([0, 1e3]))
    dtype = draw(st.sampled_from([np.float32, np.float64]))
    return rows.astype(dtype), draw(st.sampled_from([1, 2, 8, 17])), random


def distance_to_share(rows, result, wanted):
    """The root mean squared distance to the centroids that hold the `wanted` share of the rows."""
    centroids, shares = result.centroids, result.sizes / len(rows)
    squares = np.zeros(len(rows))
    for cluster, centroid in enumerate(centroids):
        members, left = result.labels == cluster, wanted
        for other in np.argsort(((centroids - centroid) ** 2).sum(axis=1)):
            part = min(left, shares[other])
            gaps = rows[members] - centroids[other]
            squares[members] += part / wanted * (gaps**2 @ result.model.yardstick.column_weights)
            left -= part
    return np.sqrt(squares)


def plain_scores(rows, result):
    """The rule as docs/anomalies.md states it."""
    usual = np.square(result.sizes / len(rows)).sum()
    near = distance_to_share(rows, result, min(max(0.02, 5 / len(rows)), usual / 2, 1 / 8))
    wide = distance_to_share(rows, result, min(usual, 1 / 8))
    fence = np.sort(near)[-1 - math.ceil(len(rows) / 100)]
    return np.where(near > fence, near, wide * fence / wide[near <= fence].max())


@seeded
@given(problems())
def test_scores_match_the_documented_rule(problem):
    rows, k, _ = problem
    result = fit(rows, k)
    scored = result.model.score(rows)
    np.testing.assert_equal(vars(result.scores), vars(scored))
    np.testing.assert_array_equal(scored.labels, result.labels)
    distances = np.linalg.norm(rows - result.centroids[result.labels], axis=1)
    np.testing.assert_allclose(scored.distances, distances, rtol=1e-12)
    np.testing.assert_allclose(scored.scores, plain_scores(rows, result), rtol=1e-9)


@seeded
@given(problems(), st.sampled_from(OPTIONS))
def test_a_score_is_the_same_alone_in_any_batch_and_after_storing(problem, options):
    rows, k, random = problem
    if "missing" in options:
        rows[1:][random.random(rows[1:].shape) < 0.05] = np.nan
    model = fit(rows, k, weights=random.integers(1, 4, len(rows)), **options).model
    expected = model.score(rows).scores[:10].tolist()
    assert [model.score(row[None]).scores[0] for row in rows[:10]] == expected
    beside_a_giant = np.vstack([rows[:10], np.full_like(rows[:1], 1e30)])
    assert Model.from_bytes(model.to_bytes()).score(beside_a_giant).scores[:10].tolist() == expected


@seeded
@given(problems(), st.sampled_from([2.0**-100, 2.0**100]))
def test_verdicts_do_not_depend_on_the_unit(problem, unit):
    rows, k = problem[0].astype(float), problem[1]
    plain, scaled = (fit(x, k, init=x[:k]).model.score(x) for x in (rows, rows * unit))
    np.testing.assert_array_equal(plain.is_anomaly, scaled.is_anomaly)


@seeded
@given(st.integers(0, 2**32), st.integers(1, 200))
def test_a_weight_counts_as_repeated_rows_in_a_threshold(seed, count):
    random = np.random.default_rng(seed)
    values, weights = random.normal(size=count), random.integers(0, 5, count)
    weights[0] = 1
    shares = [0, 0.01, 0.07, 0.5, 0.999]
    repeated = exceeded_by(shares, np.repeat(values, weights), np.empty(0))
    np.testing.assert_array_equal(exceeded_by(shares, values, weights.astype(float)), repeated)


def test_rows_of_no_weight_leave_no_trace():
    rows = np.random.default_rng(0).normal(size=(300, 3))
    padded, weights = np.vstack([rows, rows + 500]), np.repeat([1, 0], 300)
    plain, weighted = fit(rows, 4, init=rows[:4]), fit(padded, 4, init=rows[:4], weights=weights)
    expected, found = plain.model.score(padded), weighted.model.score(padded)
    np.testing.assert_allclose(found.scores, expected.scores, rtol=1e-9)
    np.testing.assert_array_equal(found.is_anomaly, expected.is_anomaly)


def test_the_model_is_the_same_on_any_number_of_threads():
    rows = np.random.default_rng(0).standard_t(3, (60_000, 5))
    assert len({fit(rows, 9, threads=threads).model.to_bytes() for threads in (1, 3)}) == 1
