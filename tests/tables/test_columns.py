import datetime

import numpy as np
import pytest

from service.readers import decode_ids
from service.readers.request import CSV, JSON, NPY, PARQUET
from tests.tables.files import WRITERS, customers, delimited, npy, read, reasons, refusal, score

COUNT = list(range(1, 21))
SCATTERED = [(n * 37) % 101 + 1000 for n in COUNT]
REPEATING = [n % 3 + 1 for n in COUNT]
FRACTIONS = [n + 0.5 for n in COUNT]


@pytest.mark.parametrize("media_type", [CSV, JSON, PARQUET])
@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("rownames", SCATTERED, "row number"),
        ("", SCATTERED, "row number"),
        ("Unnamed: 0", SCATTERED, "row number"),
        ("anything", COUNT, "row number"),
        ("Customer ID", SCATTERED, "id"),
        ("CUSTOMERID", SCATTERED, "id"),
        ("storeId", REPEATING, "id"),
        ("Invoice No.", [*SCATTERED[1:], None], "id"),
        ("zip", SCATTERED, "id"),
        ("branch", [f"{n:04}" for n in [*SCATTERED[1:], 7]], "id"),
        ("day", [f"2024-01-{n:02}" for n in COUNT], "date"),
        ("day", [f"{n}.01.2024" for n in COUNT], "date"),
        ("created_at", [1_700_000_000 + n for n in SCATTERED], "date"),
        ("Order Date", [44_000 + n for n in SCATTERED], "date"),
        ("joined", [44_000 + n for n in SCATTERED], "date"),
        ("cliente", [5000 + n for n in COUNT], "id"),
        ("Kundennummer", [50 + n for n in COUNT], "id"),
        ("city", ["Oslo"] * 20, "text"),
        ("member", [n % 2 == 0 for n in COUNT], "true or false"),
        ("spare", [None] * 20, "empty"),
        # Measurements that resemble the above.
        ("paid", SCATTERED, None),
        ("uric_acid", SCATTERED, None),
        ("ID", FRACTIONS, None),
        ("year", [1990 + n for n in COUNT], None),
        ("wavelength", [400 + n for n in COUNT], None),
        ("sales to date", [44_000 + n for n in SCATTERED], None),
        ("income", sorted(SCATTERED), None),
        ("number of orders", SCATTERED, None),
        ("Reynolds number", SCATTERED, None),
        ("index", FRACTIONS, None),
        ("order", REPEATING, None),
        ("days since date", SCATTERED, None),
        ("hour", [f"{n:02}" for n in reversed(COUNT)], None),
    ],
)
def test_only_what_is_clearly_no_measurement_is_left_out(name, values, reason, media_type):
    training = read(WRITERS[media_type]({name: values, "x": FRACTIONS}), media_type)
    assert list(reasons(training).values()) == ([reason] if reason else [])
    assert training.matrix.shape == (20, 1 if reason else 2)


def test_counting_numbers_are_kept_when_alone_few_or_not_first():
    assert read(delimited({"x": COUNT})).summary.columns == ["x"]
    assert read("x,y\n1,5\n2,6\n3,9\n").summary.columns == ["x", "y"]
    assert read(delimited({"y": FRACTIONS, "dose": COUNT})).summary.columns == ["y", "dose"]


def test_a_column_of_codes_is_text_though_many_are_numbers():
    tickets = [f"A/{n}" if n % 3 == 0 else str(n) for n in range(90)]
    assert reasons(read(delimited({"x": [0.5] * 90, "fare class": tickets}))) == {
        "fare class": "text"
    }


def test_a_measurement_that_is_mostly_one_word_is_not_dropped():
    values = ["unknown" if n % 4 else n + 0.5 for n in range(1000)]
    assert '"unknown"' in refusal(read, delimited({"x": [1] * 1000, "y": values})).detail


def test_a_table_with_no_measurement_says_what_it_found():
    assert "city: text" in refusal(read, "id,city\n1,Oslo\n2,Rome\n").detail


def test_columns_selects_orders_and_overrides():
    training = read(delimited(customers()), CSV, "columns=AGE,customer_id")
    assert training.matrix[0].tolist() == [customers()["age"][0], 7]
    assert reasons(training) == {"name": "text", "income": "not in `columns`", "plan": "text"}


def test_columns_gets_past_a_bad_column_and_reads_true_as_one():
    text = "a,b,c\n1,12x,TRUE\n2,3,false\n3,4,true\n"
    assert read(text, CSV, "columns=a,c").matrix.tolist() == [[1, 1], [2, 0], [3, 1]]


@pytest.mark.parametrize(
    ("query", "words"),
    [("columns=height", '"age"'), ("columns=plan", "`categorical`"), ("columns=age,Age", "twice")],
)
def test_a_column_that_cannot_be_used_is_explained(query, words):
    assert words in refusal(read, delimited(customers()), CSV, query).detail


def test_the_id_column_is_the_one_that_tells_rows_apart_or_the_one_asked_for():
    text = delimited({"store_id": REPEATING, "order_id": SCATTERED, "x": FRACTIONS, "y": COUNT})
    assert read(text).summary.id_column == "order_id"
    chosen = read(text, CSV, "id_column=y")
    assert chosen.summary.columns == ["x"]
    assert decode_ids(chosen.ids)[-1].as_py() == "20"


@pytest.mark.parametrize("media_type", [CSV, JSON, PARQUET])
def test_long_ids_keep_every_digit(media_type):
    ids = [2**62 + 1, 2**62 + 3]
    training = read(WRITERS[media_type]({"id": ids, "x": [1, 2]}), media_type)
    assert decode_ids(training.ids).to_pylist() == list(map(str, ids))


def test_the_weight_column_is_no_feature():
    training = read("a,n\n1.5,2\n2.5,3\n", CSV, "weight_column=n")
    assert (training.summary.columns, training.weights.tolist()) == (["a"], [2, 3])


def test_categories_ignore_case_and_spacing_and_a_gap_is_a_gap():
    training = read("x,sex\n1,Male\n2, male \n3,Female\n4,\n5,Male\n", CSV, "categorical=sex")
    assert training.summary.columns == ["x", "sex=Female", "sex=Male"]
    assert training.layout.unscaled == [1, 2]
    assert training.summary.missing_cells == {"sex": 1}
    np.testing.assert_array_equal(
        training.matrix[:, 1:], [[0, 1], [0, 1], [1, 0], [np.nan] * 2, [0, 1]]
    )


def test_a_date_or_a_number_may_be_a_category():
    days = [datetime.date(2024, 1, day) for day in (1, 2, 1)]
    body = WRITERS[PARQUET]({"day": days, "zone": [10, 9, 10]})
    features = read(body, PARQUET, "categorical=day,zone").summary.columns
    assert features == ["day=2024-01-01", "day=2024-01-02", "zone=9", "zone=10"]


def test_too_many_categories_are_refused():
    text = delimited({"name": [f"n{n}" for n in range(1001)]})
    assert "KMEANS_MAX_COLUMNS" in refusal(read, text, CSV, "categorical=name").detail


class TestScoring:
    layout = read("id,age,Annual Income\n1,30,5.5\n2,40,6.5\n").layout

    @pytest.mark.parametrize(
        ("body", "media_type", "query"),
        [
            ("note,Annual Income,age,more\n12x,2,1,9\n", CSV, ""),
            ("AGE;annual_income\n1;2,0\n", CSV, ""),
            ("1,2\n", CSV, ""),
            ("77,1,2\n", CSV, ""),
            ([{"Annual Income": 2, "age": 1, "id": "x"}], JSON, ""),
            ([{"annual income": "2", "age": 1}], JSON, ""),
            ([[1, 2]], JSON, ""),
            (npy(np.array([[2.0, 9, 1]])), NPY, "columns=Annual Income,more,age"),
        ],
    )
    def test_new_rows_are_matched_by_name_or_else_in_order(self, body, media_type, query):
        assert score(self.layout, body, media_type, query).matrix.tolist() == [[1, 2]]

    @pytest.mark.parametrize(
        ("body", "media_type", "words"),
        [
            ("age,height\n1,2\n", CSV, 'no column "Annual Income"'),
            ([{"age": 1}], JSON, 'no column "Annual Income"'),
            ([{"age": True, "Annual Income": 2}, {"age": 1, "Annual Income": 2}], JSON, "Row 0"),
            ([[1, 2, 3, 4]], JSON, "takes 2 columns"),
            ([[1, 2, 3]], JSON, "takes 2 columns"),
            ([1, 2], JSON, "[[...]]"),
            ("age,Annual Income\nold,2\n", CSV, 'Line 2, column "age"'),
        ],
    )
    def test_rows_that_do_not_fit_are_refused(self, body, media_type, words):
        assert words in refusal(score, self.layout, body, media_type).detail

    def test_a_row_of_gaps_is_a_row(self):
        assert np.isnan(score(self.layout, "age,Annual Income\nNA,NA\n").matrix).all()

    def test_the_id_column_and_skipped_lines_are_reported(self):
        rows = score(self.layout, "age,Annual Income,id\n1,2,007\n\n3,4,008\n")
        name, ids = rows.ids()
        assert (name, ids.to_pylist(), rows.skipped_lines) == ("id", ["007", "008"], [3])

    def test_categories_match_across_formats_and_a_new_one_is_all_zeros(self):
        layout = read("zone,plan\n1,Basic\n2,Plus\n", CSV, "categorical=zone,plan").layout
        rows = [{"plan": "plus", "zone": 1.0}, {"plan": "gold", "zone": 2}]
        assert score(layout, rows, JSON).matrix.tolist() == [[1, 0, 0, 1], [0, 1, 0, 0]]

    def test_a_model_with_no_names_takes_a_tables_measurements(self):
        layout = read([[1, 2]], JSON).layout
        assert score(layout, "id,a,b\n9,1,2\n").matrix.tolist() == [[1, 2]]
        refusal(score, layout, "id,a\n9,1\n")
