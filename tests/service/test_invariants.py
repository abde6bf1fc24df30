"""Whatever the service accepts, it answers with a whole and consistent result."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from kmeans_jobs.schemas import Anomalies, Job
from tests.service.samples import WAIT, problem

cells = st.integers(-3, 3) | st.floats(-1e100, 1e100) | st.floats(-1, 1)


@st.composite
def requests(draw):
    rows = draw(st.integers(1, 30))
    data = draw(st_numpy.arrays(float, (rows, draw(st.integers(1, 5))), elements=cells))
    options = {
        draw(st.sampled_from(["k", "k_min", "k_max"])): st.integers(1, min(rows, 6)),
        "metric": st.just("cosine"),
        "scale": st.just("standard"),
        "max_iter": st.integers(1, 3),
        "contamination": st.floats(0, 0.5),
        "weights": st.lists(st.sampled_from([1, 0, 1e-9, 1e9]), min_size=rows, max_size=rows),
    }
    return {"data": data.tolist(), **draw(st.fixed_dictionaries({}, optional=options))}


@settings(
    derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
@given(requests())
def test_an_accepted_job_succeeds_and_its_model_reproduces_its_labels(stack, request_):
    response = stack.http.post("/v1/jobs", json=request_, headers=WAIT)
    if not response.is_success:
        assert problem(response, 422)["errors"]
        return
    job = Job.model_validate(stack.finished(response.json()["id"]))  # a NaN would be null, and fail
    assert job.status == "succeeded", job.error
    url, result = f"/v1/jobs/{job.id}", job.result
    labels = stack.http.get(f"{url}/labels").json()["labels"]
    answer = stack.http.post(f"{url}/anomalies", json=request_["data"])
    scored = Anomalies.model_validate_json(answer.content)
    assert scored.labels == labels
    assert np.bincount(labels).tolist() == result.sizes == sorted(result.sizes, reverse=True)
    assert sum(scored.is_anomaly) == result.anomaly_count
    assert not result.sweep or result.sweep.sse == sorted(result.sweep.sse, reverse=True)
