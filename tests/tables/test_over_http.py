import csv
import json

import numpy as np
import pytest

from service.readers.request import CSV, PARQUET, XLSX
from tests.tables.files import WRITERS, customers, delimited, npy

OPTIONS = {"k": 2, "scale": "standard", "categorical": "plan"}


def sending(body, media_type=CSV, **params):
    return {"content": body, "headers": {"Content-Type": media_type}, "params": params}


@pytest.fixture(scope="module")
def clean(stack):
    return stack.run(**sending(delimited(customers()), **OPTIONS))


@pytest.mark.parametrize("media_type", WRITERS)
def test_every_format_works_on_submit_predict_and_anomalies(stack, clean, media_type):
    job = stack.run(**sending(WRITERS[media_type](customers()), media_type, **OPTIONS))
    assert (job["result"], job["input"]) == (clean["result"], clean["input"])
    url = f"/v1/jobs/{job['id']}"
    labels = stack.http.get(f"{url}/labels").json()["labels"]
    reordered = WRITERS[media_type](dict(reversed(customers().items())) | {"more": [1] * 60})
    for route in ("predict", "anomalies"):
        answer = stack.http.post(f"{url}/{route}", **sending(reordered, media_type))
        assert answer.json()["labels"] == labels


@pytest.mark.parametrize(
    ("name", "media_type"), [("A.CSV", CSV), ("a.xlsx", XLSX), ("a.parquet", PARQUET)]
)
def test_an_upload_is_read_by_its_name_with_options_from_the_form(stack, clean, name, media_type):
    file = (name, WRITERS[media_type](customers()), "application/vnd.ms-excel")
    form = {"k": "2", "sheet": "", "options": json.dumps({"categorical": ["plan"]})}
    job = stack.run(files={"file": file}, data=form, params={"scale": "standard"})
    assert (job["result"], job["input"]["name"]) == (clean["result"], name)
    answer = stack.http.post(f"/v1/jobs/{job['id']}/predict", files={"file": file})
    assert len(answer.json()["labels"]) == 60


def test_an_upload_carries_weights_beside_a_binary_file(stack):
    files = {"file": ("x.npy", npy(np.array([2.0, 3, 8, 9, 5000])))}
    job = stack.run(files=files, data={"options": json.dumps({"k": 2, "weights": [1, 1, 1, 1, 0]})})
    assert sorted(job["result"]["centroids"]) == [[2.5], [8.5]]


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"files": {"data": ("a.csv", b"1,2")}}, 422),
        ({"files": {"file": ("a.pdf", b"1,2")}}, 415),
        ({"files": {"file": ("a.csv", b"1,2")}, "data": {"options": "[1]"}}, 422),
        (sending(b"--b\r\nContent-Dispo", "multipart/form-data; boundary=b"), 422),
    ],
)
def test_a_bad_upload_is_refused(stack, request_, status):
    assert stack.http.post("/v1/jobs", **request_).status_code == status


@pytest.mark.parametrize("search", [{"k": 2}, {"k_max": 4}])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_preparation_is_applied_again_to_new_rows(stack, search, metric):
    columns = customers() | {"visits": [1, 2, 3] * 20}
    options = {"scale": "standard", "categorical": "plan", "weight_column": "visits"}
    job = stack.run(**sending(delimited(columns), metric=metric, **options, **search))
    assert job["input"]["columns"] == ["age", "income", "plan=basic", "plan=plus"]
    answer = stack.http.post(f"/v1/jobs/{job['id']}/predict", **sending(delimited(customers())))
    labels, distances = answer.json()["labels"], np.array(answer.json()["distances"])
    assert labels == stack.http.get(f"/v1/jobs/{job['id']}/labels").json()["labels"]
    assert distances**2 @ columns["visits"] == pytest.approx(job["result"]["sse"])


def test_the_csv_of_labels_carries_the_ids_as_text(stack):
    job = stack.run(**sending(b"=id,x\n=1+1,0\n\n007,1\nc,50\n", k=2))
    answer = stack.http.get(f"/v1/jobs/{job['id']}/labels", headers={"Accept": CSV})
    rows = list(csv.reader(answer.text.splitlines()))
    assert rows == [["'=id", "label"], ["'=1+1", "0"], ["007", "0"], ["c", "1"]]
    assert [warning["code"] for warning in job["warnings"]] == ["skipped_lines"]


def test_the_csv_of_scored_rows_carries_their_ids_and_keeps_names_as_text(stack):
    job = stack.run(**sending(b"<script>,=1+1,$_{$\n0,0,0\n1,1,1\n", k=1))
    request = sending(b"$_{$,user_id,=1+1,<script>\n0,007,90,0\n", explain=1)
    request["headers"]["Accept"] = CSV
    answer = stack.http.post(f"/v1/jobs/{job['id']}/anomalies", **request)
    (row,) = csv.DictReader(answer.text.splitlines())
    assert (row["user_id"], row["column_1"]) == ("007", "'=1+1")


@pytest.mark.parametrize(
    ("cell", "params", "column"),
    [("inf", {}, "b"), ("", {"missing": "error"}, "b"), ("-1", {"weight_column": "b"}, "b")],
)
def test_the_cores_refusals_name_the_line_and_column(stack, cell, params, column):
    body = f"Title\nid,a,b\n1,1,2\n\n2,3,{cell}\n".encode()
    problem = stack.http.post("/v1/jobs", **sending(body, k=1, **params)).json()
    assert problem["detail"].startswith(f'Line 5, column "{column}"')
    assert problem["errors"][0]["pointer"] == f"/data/1/{column}"


def test_a_job_has_profiles_and_warns_of_a_dominant_column(stack, clean):
    job = stack.run(**sending(delimited(customers()), k=2))
    assert [warning["code"] for warning in job["warnings"]] == ["dominant_column"]
    assert clean["warnings"] == []
    ages = sorted(cluster["mean"][0] for cluster in clean["result"]["profiles"])
    assert ages == pytest.approx([np.mean(customers()["age"][group::2]) for group in (0, 1)])
