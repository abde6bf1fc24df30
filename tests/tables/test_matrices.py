import json

import numpy as np
import pytest

import kmeans_core
from service.readers import Limits
from service.readers.request import JSON, JSON_LINES, NPY
from tests.tables.files import npy, read, refusal

# Small bodies and large ones go through different parsers.
either_parser = pytest.mark.parametrize("good_rows", [2, 500])


def check(body, media_type=JSON, query=""):
    training = read(body, media_type, query)
    try:
        keywords = training.options.for_core(training.layout)
        kmeans_core.check(training.matrix, 1, weights=training.weights, **keywords)
    except kmeans_core.InputError as error:
        raise training.explain(error) from None


@either_parser
@pytest.mark.parametrize(
    "row",
    ["[1,NaN]", "[1,1e999]", "[1,1e200]", '[1,"2"]', "[1,true]", "[1,null]", "[1]", "[1,[2]]",
     "[1,{}]", f"[1,{'9' * 400}]"],
)  # fmt: skip
def test_a_bad_cell_is_refused_by_row_and_column(row, good_rows):
    error = refusal(check, '{"data":[' + "[1,2]," * good_rows + row + ",[3,4]]}")
    assert error.errors[0][0] == f"/data/{good_rows}/1"
    assert error.detail.startswith(f"Row {good_rows}, column 1: ")


@either_parser
@pytest.mark.parametrize("tail", ["[1],[2,3,4]", "[1,2],3,4", "[[1,2]]", "[[],[1,2]]"])
def test_rows_that_only_flatten_to_the_right_size_are_refused(tail, good_rows):
    refusal(read, '{"data":[' + "[1,2]," * good_rows + tail + "]}", JSON)


@either_parser
def test_a_list_among_flat_numbers_is_refused(good_rows):
    error = refusal(read, {"data": [1.25] * good_rows + [[2]]}, JSON)
    assert error.errors[0][0] == f"/data/{good_rows}/0"


@either_parser
def test_numbers_and_options_are_read_exactly(good_rows):
    X = np.random.default_rng(0).normal(size=(good_rows, 2)) * 1e17
    body = {"init": [[1, 2]], "columns": ["a[", "b"], "data": X.tolist(), "tol": 0}
    training = read(body, JSON, "seed=4")
    assert np.array_equal(training.matrix, X)
    assert training.summary.columns == ["a[", "b"]
    assert (training.options.init, training.options.tol, training.options.seed) == ([[1, 2]], 0, 4)


@either_parser
def test_a_flat_list_is_one_column_and_a_matrix_is_used_whole(good_rows):
    assert read(list(range(good_rows)), JSON).matrix.tolist() == [[n] for n in range(good_rows)]


def test_null_is_a_gap_when_asked():
    training = read({"data": [[1, None], [2, 3]], "missing": "mean"}, JSON)
    assert training.summary.missing_cells == {"x1": 1}


def test_json_lines_may_hold_a_matrix():
    assert read("[1,2]\n[3,4]\n", JSON_LINES).matrix.tolist() == [[1, 2], [3, 4]]


def test_a_zero_row_under_cosine_is_refused_by_row():
    error = refusal(check, {"data": [[1, 2], [0, 0]], "metric": "cosine"})
    assert error.errors[0][0] == "/data/1"


def test_a_named_column_of_a_matrix_may_hold_the_weights():
    training = read([[1, 5, 2], [3, 7, 4]], JSON, "columns=a,w,b&weight_column=w")
    assert (training.matrix.tolist(), training.weights.tolist()) == ([[1, 2], [3, 4]], [5, 7])


@pytest.mark.parametrize(
    ("members", "query", "pointer"),
    [
        ({"k": True}, "", "/k"),
        ({"k": "2"}, "seed=1", "/k"),
        ({"clusters": 2}, "", "/clusters"),
        ({}, "clusters=2", "/clusters"),
        ({"k": 1}, "k=2", "/k"),
        ({}, "k=1&k=2", "/k"),
        ({"weights": [1, "2"]}, "", "/weights/1"),
        ({"weights": [1, -1]}, "", "/weights/1"),
        ({"weights": [1, 1], "weight_column": "x0"}, "", "/weight_column"),
        ({"columns": ["a"]}, "", "/columns"),
        ({"columns": ["a", "a"]}, "", "/columns"),
        ({"categorical": ["x0"]}, "", "/categorical"),
        ({}, "header=0", "/header"),
        ({}, "delimiter=ab", "/delimiter"),
        ({}, "encoding=rot13", "/encoding"),
        ({}, "encoding=punycode", "/encoding"),
    ],
)
def test_a_bad_option_is_named(members, query, pointer):
    error = refusal(check, {"data": [[1, 2], [3, 4]], **members}, JSON, query)
    assert error.errors[0][0] == pointer


@pytest.mark.parametrize(
    "query", ['columns="a,b",c', 'columns=["a,b","c"]', 'columns="a,b"&columns=c']
)
def test_a_name_in_a_query_may_hold_a_comma(query):
    assert read([[1, 2]], JSON, query).summary.columns == ["a,b", "c"]


@pytest.mark.parametrize("body", ["", "{", "{}", "3", '{"data":[]}', '{"data":[[]]}', "[" * 5000])
def test_json_with_no_rows_is_refused(body):
    refusal(read, body, JSON)


def test_the_list_of_errors_is_capped():
    assert len(refusal(read, [["x"]] * 1000, JSON).errors) == 20


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_npy_is_used_without_a_copy(dtype):
    body = npy(np.ones((100, 3), dtype))
    matrix = read(body, NPY).matrix
    assert matrix.dtype == dtype
    assert np.shares_memory(matrix, np.frombuffer(body, np.uint8))


@pytest.mark.parametrize("dtype", ["u1", "i8", ">f8", "f2", "?"])
@pytest.mark.parametrize("order", "CF")
def test_npy_of_any_real_type_and_order_gives_the_same_rows(dtype, order):
    matrix = read(npy(np.array([[1, 0, 0], [1, 1, 0]], dtype, order=order)), NPY).matrix
    assert matrix.tolist() == [[1, 0, 0], [1, 1, 0]]
    assert matrix.flags.c_contiguous
    assert matrix.dtype.isnative


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (npy(np.ones((4, 2)))[:-1], "promises 64 bytes"),
        (npy(np.array([{}])), "real numbers"),
        (npy(np.ones(2, complex)), "real numbers"),
        (npy(np.ones((2, 2, 2))), "dimensions"),
        (npy(np.ones((0, 2))), "no rows"),
        (b"1,2\n3,4\n", "not an npy file"),
    ],
)
def test_bad_npy_is_refused(body, cause):
    assert cause in refusal(read, body, NPY).detail


@pytest.mark.parametrize(("shape", "setting"), [((400, 3), "CELLS"), ((1, 400), "COLUMNS")])
def test_a_matrix_past_a_limit_is_refused_with_the_setting(shape, setting):
    X, limits = np.ones(shape), Limits(max_cells=1000, max_columns=10, max_body_bytes=1 << 20)
    for body, media_type in [(npy(X), NPY), (json.dumps(X.tolist()), JSON)]:
        error = refusal(read, body, media_type, limits=limits, status=413)
        assert f"KMEANS_MAX_{setting}" in error.detail


def test_an_unknown_content_type_lists_the_known_ones():
    assert (
        "text/csv" in refusal(read, "1,2", "application/x-www-form-urlencoded", status=415).detail
    )
