import csv
import io

import numpy as np
import pytest

from kmeans_jobs.schemas import Anomalies, TrainingAnomalies
from tests.service.samples import CSV, NPY, blobs, npy, problem

LABELS = [0] * 120 + [1] * 100 + [2] * 80
NEW = {"data": [[0, 0], [20, 1], [0, 400]]}


def rows_of(response):
    assert response.headers["Content-Type"] == "text/csv; charset=utf-8"
    return list(csv.reader(io.StringIO(response.text, newline="")))


@pytest.mark.parametrize(("offset", "limit"), [(0, 1000), (118, 4), (299, 5), (300, 1), (999, 1)])
def test_labels_are_the_same_as_json_csv_and_npy(stack, url, offset, limit):
    def get(accept):
        params = {"offset": offset, "limit": limit}
        return stack.http.get(f"{url}/labels", params=params, headers={"Accept": accept})

    expected = LABELS[offset : offset + limit]
    assert get("*/*").json() == {"labels": expected, "offset": offset, "total": 300}
    assert np.load(io.BytesIO(get("application/x-npy").content)).tolist() == expected
    lines = [[str(offset + i), str(label)] for i, label in enumerate(expected)]
    assert rows_of(get("text/csv")) == [["row", "label"], *lines]


def test_the_csv_of_labels_carries_the_ids_as_text(stack):
    ids = ["=1+1", "+A1", "-2+3", "@SUM(A1)", 'say "hi", twice', "-5", "naïve"]
    table = io.StringIO()
    csv.writer(table).writerows([["=id", "x"], *zip(ids, [1, 1, 1, 2, 2, 90, 99], strict=True)])
    job = stack.run(content=table.getvalue(), params={"k": 2, "id_column": "=id"}, headers=CSV)
    url = f"/v1/jobs/{job['id']}"
    header, *lines = rows_of(stack.http.get(f"{url}/labels", headers={"Accept": "text/csv"}))
    assert header == ["'=id", "label"]
    assert [line[0] for line in lines] == [*(f"'{text}" for text in ids[:4]), *ids[4:]]
    worst = stack.http.get(f"{url}/anomalies").json()
    assert worst["ids"] == [ids[row] for row in worst["rows"]]
    header, *listed = rows_of(stack.http.get(f"{url}/anomalies", headers={"Accept": "text/csv"}))
    assert header == ["'=id", "label", "distance", "score", "is_anomaly"]
    assert [line[:2] for line in listed] == [lines[row] for row in worst["rows"]]


def test_labels_above_255_survive_storage(stack):
    job = stack.run(json={"data": list(range(300)), "k": 300})
    assert stack.http.get(f"/v1/jobs/{job['id']}/labels").json()["labels"] == list(range(300))


def test_predict_on_the_training_rows_returns_the_labels(stack, swept, url):
    answer = stack.http.post(f"{url}/predict", content=npy(blobs()), headers=NPY).json()
    assert answer["labels"] == LABELS
    assert np.square(answer["distances"]).sum() == pytest.approx(swept["result"]["sse"])


def test_a_far_row_is_an_anomaly_and_its_column_is_named(stack, swept, url):
    response = stack.http.post(f"{url}/anomalies", json=NEW | {"explain": 5})
    answer = Anomalies.model_validate_json(response.content)
    assert (answer.labels, answer.is_anomaly) == ([0, 1, 2], [False, False, True])
    assert answer.threshold == swept["result"]["threshold"]
    assert [part.column for part in answer.contributions[2]] == ["y", "x"]


def test_a_call_may_bring_its_own_threshold(stack, swept, url):
    def score(**options):
        return stack.http.post(f"{url}/anomalies", json=NEW | options).json()

    assert score(max_distance=1000)["is_anomaly"] == [False] * 3
    assert score(contamination=0.4)["threshold"] < swept["result"]["threshold"]


def test_scores_are_the_same_as_json_csv_and_npy(stack, url):
    def post(accept):
        return stack.http.post(f"{url}/anomalies", json=NEW, headers={"Accept": accept})

    answer, binary = post("application/json").json(), post("application/x-npy")
    array = np.load(io.BytesIO(binary.content))
    found = {name: array[name].tolist() for name in array.dtype.names}
    assert found | {"threshold": float(binary.headers["Anomaly-Threshold"])} == answer
    header, *lines = rows_of(post("text/csv"))
    assert header == ["row", "label", "distance", "score", "is_anomaly"]
    assert [float(line[3]) for line in lines] == answer["scores"]


@pytest.mark.parametrize("request_", [{"data": [[1, 2, 3]]}, {"data": [[1, None]]}, NEW | {"k": 2}])
def test_rows_that_do_not_fit_the_model_are_refused(stack, url, request_):
    for route in ("predict", "anomalies"):
        problem(stack.http.post(f"{url}/{route}", json=request_), 422)


def test_training_anomalies_come_worst_first_and_match_scoring(stack):
    rows = np.vstack([blobs(), [[9, 9]]])
    job = stack.run(json={"data": rows.tolist(), "k": 3})
    url = f"/v1/jobs/{job['id']}/anomalies"
    worst = TrainingAnomalies.model_validate_json(stack.http.get(url, params={"limit": 10}).content)
    scored = stack.http.post(url, json={"data": rows.tolist()}).json()
    everything = stack.http.get(url, params={"limit": 999}, headers={"Accept": "application/x-npy"})
    by_row = np.sort(np.load(io.BytesIO(everything.content)), order="rows")
    assert by_row["scores"].tolist() == scored["scores"]
    assert worst.rows[0] == 300
    assert worst.scores == sorted(scored["scores"], reverse=True)[:10]
    assert worst.distances == [scored["distances"][row] for row in worst.rows]
    assert sum(worst.is_anomaly) == job["result"]["anomaly_count"] == sum(scored["is_anomaly"])
