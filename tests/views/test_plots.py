"""The plots, fetched from the real service and read back."""

import io
import itertools
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from service.views.colours import PALETTE
from service.views.numbering import DIGIT_SIZE, free_places
from tests.views.tables import AWKWARD_NAMES, groups


def plot(stack, job, name):
    return stack.http.get(f"/v1/jobs/{job['id']}/plots/{name}").raise_for_status()


def texts(stack, job, name="clusters.svg"):
    """Every line of text in an SVG, which must be well-formed and hold no script."""
    svg = ElementTree.fromstring(plot(stack, job, name).content)
    assert svg.find(".//{*}script") is None
    return [text.text for text in svg.iterfind(".//{*}text")]


@pytest.mark.parametrize("columns", [1, 2, 3, 9])
def test_each_cluster_shows_in_its_colour(stack, columns):
    job = stack.run(json={"data": groups(3, columns).tolist(), "k": 3})
    response = plot(stack, job, "clusters.png")
    assert response.headers["Content-Type"] == "image/png"
    pixels = imread(io.BytesIO(response.content))[..., :3]
    shown = [(np.abs(pixels - to_rgb(c)).max(axis=2) < 0.07).sum() > 100 for c in PALETTE[:4]]
    assert shown == [True, True, True, False]
    assert "3 clusters in 300 rows" in texts(stack, job)


@pytest.mark.parametrize("names", [AWKWARD_NAMES[:1], AWKWARD_NAMES[1:3], AWKWARD_NAMES[3:6]])
def test_the_axes_carry_the_names_of_up_to_three_columns_as_text(stack, names):
    job = stack.run(json={"data": groups(2, len(names)).tolist(), "k": 2, "columns": names})
    assert set(names) <= set(texts(stack, job))
    assert plot(stack, job, "clusters.png").content.startswith(b"\x89PNG")
    assert "Glyph" not in stack.api.log


def test_principal_components_name_their_variance_and_leading_columns(stack):
    wide, narrow = np.array(list(itertools.product([-1, 1], repeat=2)) * 10).T
    rows = np.column_stack([4 * wide, -2 * wide, 5**0.5 * narrow, 0 * wide])
    job = stack.run(json={"data": rows.tolist(), "k": 2, "columns": ["a", "b", "c", "d"]})
    assert {
        "Principal component 1 (80% of variance)",
        "more a, less b →",
        "Principal component 2 (20% of variance)",
        "more c →",
    } <= set(texts(stack, job))


def test_one_wild_row_is_pinned_to_the_edge(stack):
    rows = [*groups(2, 2).tolist(), [1e6, 0]]
    found = texts(stack, stack.run(json={"data": rows, "k": 1}))
    assert "1 off the scale" in found
    assert max(float(text) for text in found if text.isdigit()) < 100


def test_the_elbow_gives_the_recommended_k_and_the_reason(stack):
    job = stack.run(json={"data": groups(4, 2).tolist()})
    found = texts(stack, job, "elbow.svg")
    assert {"Recommended k = 4", "Silhouette", "Calinski-Harabasz", "Davies-Bouldin"} <= set(found)
    assert job["result"]["sweep"]["reason"] in " ".join(found)
    assert plot(stack, job, "elbow.png").content.startswith(b"\x89PNG")


def test_a_job_with_a_given_k_has_no_elbow(stack):
    job = stack.run(json={"data": [1, 2, 8, 9], "k": 2})
    response = stack.http.get(f"/v1/jobs/{job['id']}/plots/elbow.svg")
    assert response.status_code == 404
    assert "given k" in response.json()["detail"]


def test_a_job_gives_the_same_bytes_however_many_ask_at_once(stack):
    job = stack.run(json={"data": groups(3, 2).tolist()})
    names = ["clusters.svg", "elbow.svg"] * 3
    with ThreadPoolExecutor(len(names)) as pool:
        assert len(set(pool.map(lambda name: plot(stack, job, name).content, names))) == 2


@settings(max_examples=20, deadline=None, derandomize=True)
@given(
    arrays(int, st.tuples(st.integers(1, 12), st.integers(1, 5)), elements=st.integers(1, 4)),
    st.sampled_from([(1, 0), (1e-30, 0), (1e30, 0), (1, 1.7e12)]),
    st.sampled_from([{}, {"scale": "standard"}, {"metric": "cosine"}, {"contamination": 0.5}]),
)
def test_any_job_that_succeeds_can_be_drawn(stack, cells, units, options):
    factor, offset = units
    job = stack.run(json={"data": (factor * cells + offset).tolist(), **options})
    stack.http.get(f"/v1/jobs/{job['id']}/report").raise_for_status()


@pytest.mark.parametrize(("extent", "least"), [(300, 50), (40, 10)])
def test_the_numbers_of_fifty_clusters_never_overlap(extent, least):
    stars = np.random.default_rng(0).uniform(0, extent, (50, 2))
    places = dict(free_places(stars, radius=4.5, font_size=7.5, width=extent))
    assert len(places) >= least
    assert max(x for x, _ in places.values()) < extent
    assert all(np.linalg.norm(place - stars[cluster]) < 12 for cluster, place in places.items())
    for one, other in itertools.combinations(places.values(), 2):
        assert (np.abs(one - other) >= 7.5 * np.array(DIGIT_SIZE) * (2, 1)).any()
