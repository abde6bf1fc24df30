import datetime
import decimal
import json

import numpy as np
import pyarrow as pa
import pytest

from service.problems import Problem
from service.readers import Limits, decode_ids
from service.readers.request import ARROW, JSON, JSON_LINES, NPY, PARQUET, XLSX
from tests.tables.files import (
    WRITERS,
    arrow,
    customers,
    npy,
    parquet,
    read,
    reasons,
    refusal,
    score,
    workbook,
)

SMALL = Limits(max_cells=100_000, max_columns=100, max_body_bytes=1 << 20)


@pytest.mark.parametrize("count", [20, 1500])
@pytest.mark.parametrize("media_type", WRITERS)
def test_every_format_gives_the_same_table(media_type, count):
    columns = customers(count)
    body = memoryview(WRITERS[media_type](columns))
    training = read(body, media_type, "categorical=plan")
    plus = np.array(columns["plan"]) == "plus"
    expected = np.array([columns["age"], columns["income"], ~plus, plus], float).T
    np.testing.assert_array_equal(training.matrix, expected)
    np.testing.assert_array_equal(score(training.layout, body, media_type).matrix, expected)
    assert reasons(training) == {"customer_id": "id", "name": "text"}
    assert training.summary.missing_cells == {"income": 1}
    assert decode_ids(training.ids).to_pylist() == columns["customer_id"]


@pytest.mark.parametrize("media_type", WRITERS)
def test_every_format_is_held_to_the_limit_on_cells(media_type):
    body, limits = WRITERS[media_type](customers()), Limits(299, 100, 1 << 20)
    assert "KMEANS_MAX_CELLS" in refusal(read, body, media_type, "", limits, status=413).detail
    assert read(body, media_type, "", Limits(300, 100, 1 << 20)).summary.rows == 60


@pytest.mark.parametrize("media_type", [*WRITERS, NPY])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(media_type):
    whole = WRITERS.get(media_type, lambda _: npy(np.ones((9, 2))))(customers(8))
    random, refused = np.random.default_rng(0), 0
    for attempt in range(6 if media_type == XLSX else 150):
        body = np.frombuffer(whole, np.uint8).copy()
        body[random.integers(len(body), size=3)] = random.integers(256, size=3)
        try:
            read(body[: len(body) // (1 if attempt % 5 else 2)].tobytes(), media_type, limits=SMALL)
        except Problem:
            refused += 1
    assert refused


def test_a_parquet_footer_that_contradicts_itself_does_not_end_the_process():
    optional, required = b"\x25\x02\x18\x01t", b"\x25\x00\x18\x01t"
    body = parquet({"a": [1, 2], "t": ["x", "y"]}).replace(optional, required)
    assert "histogram" in refusal(read, body, PARQUET).detail


def test_records_may_differ_in_their_keys_and_an_empty_one_is_a_row():
    training = read([{"a": 1}, {}, {"b": 2, "a": "3", "tags": ["x"]}], JSON)
    np.testing.assert_array_equal(training.matrix, [[1, np.nan], [np.nan] * 2, [3, 2]])
    assert reasons(training) == {"tags": "nested values"}
    assert read([{"a": 1, "b": 2}, {"a": 3, "c": 4}], JSON).summary.columns == ["a", "b", "c"]


def test_a_column_of_records_may_change_its_type_late():
    rows = [{"a": 7, "b": None}] * 3000 + [{"a": 1.5, "b": "2"}]
    assert read(rows, JSON).matrix[-1].tolist() == [1.5, 2]
    assert refusal(read, [*rows, {"a": True, "b": 1}], JSON).detail.startswith("Row 3001")


@pytest.mark.parametrize("count", [3, 9000])
@pytest.mark.parametrize("bad", ['{"a":"12x"}', '{"a":true}', '{"a":', "[1]", '{"a":[1]}'])
def test_a_bad_json_line_is_refused_by_number(bad, count):
    error = refusal(read, '{"a":1.5}\n' * count + f"\n{bad}\n", JSON_LINES)
    assert error.detail.startswith(f"Line {count + 2}")


def test_a_late_fraction_or_key_in_json_lines_is_read():
    training = read('{"a":10}\n' * 9000 + '{"a":1.5,"b":2}\n', JSON_LINES)
    assert training.matrix[-1].tolist() == [1.5, 2]


@pytest.mark.parametrize("media_type", [JSON, JSON_LINES])
def test_records_that_each_bring_a_new_key_cannot_fill_memory(media_type):
    lines = ['{"a":1}'] * 200 + [json.dumps({f"key{n}": 1}) for n in range(20_000)]
    body = "\n".join(lines) if media_type == JSON_LINES else f"[{','.join(lines)}]"
    refusal(read, body, media_type, status=413)


@pytest.mark.parametrize(("write", "media_type"), [(parquet, PARQUET), (arrow, ARROW)])
def test_typed_columns_are_used_or_listed(write, media_type):
    columns = {
        "price": [decimal.Decimal("1.25"), None],
        "count": pa.array([2**63, 2], pa.uint64()),
        "half": np.array([0.5, 1], np.float16),
        "coded": pa.array(["3", "4"]).dictionary_encode(),
        "view": pa.array(["a", "b"], pa.string_view()),
        "when": [datetime.datetime(2024, 1, 1)] * 2,
        "vector": [[1.0, 2.0], [3.0]],
        "point": [{"x": 1}, {"x": 2}],
        "blob": [b"\xff", b""],
        "nothing": [np.nan, np.nan],
    }
    training = read(write(columns), media_type)
    np.testing.assert_array_equal(training.matrix, [[1.25, 2**63, 0.5, 3], [np.nan, 2, 1, 4]])
    assert list(reasons(training).values()) == [
        *("text", "date", "nested values", "nested values", "binary", "empty")
    ]


def test_float32_columns_stay_float32():
    assert read(parquet({"a": np.ones(3, np.float32)}), PARQUET).matrix.dtype == np.float32


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        (arrow(customers(), "lz4", pa.ipc.new_file), ARROW),
        (arrow(customers(), "zstd"), ARROW),
        (
            parquet(customers(), compression="zstd", data_page_version="2.0", row_group_size=7),
            PARQUET,
        ),
        (
            parquet(
                customers(), use_dictionary=False, column_encoding={"name": "DELTA_BYTE_ARRAY"}
            ),
            PARQUET,
        ),
    ],
    ids=["feather", "zstd stream", "version 2 pages", "prefixes"],
)
def test_compressed_columns_are_read(body, media_type):
    assert read(body, media_type).matrix[:, 0].tolist() == customers()["age"]


def _bombs():
    repeated = pa.DictionaryArray.from_arrays(np.zeros(500, np.int8), ["x" * 10_000])
    written_out = {"t": repeated.dictionary_decode()}
    plain = {"use_dictionary": False, "compression": "zstd"}
    prefixes = {"column_encoding": "DELTA_BYTE_ARRAY", **plain}
    yield "Parquet rows", parquet({"a": np.zeros(200_000)}), PARQUET
    yield "Parquet pages", parquet(written_out, **plain), PARQUET
    yield "Parquet dictionary", parquet(written_out), PARQUET
    yield "Parquet prefixes", parquet(written_out, **prefixes), PARQUET
    yield "Arrow buffers", arrow(written_out, "zstd"), ARROW
    yield "Arrow dictionary", arrow({"t": repeated}), ARROW
    yield "Arrow nulls", arrow({"a": pa.nulls(2**31 - 1)}), ARROW
    yield "xlsx shared strings", workbook(a=[["x" * 10_000]] * 500), XLSX
    yield "xlsx corners", workbook(a=lambda s: (s.write("A1", 1), s.write("XFD1048576", 1))), XLSX


@pytest.mark.parametrize(("body", "media_type"), [pytest.param(*b[1:], id=b[0]) for b in _bombs()])
def test_a_small_file_that_unpacks_past_a_limit_is_refused(body, media_type):
    assert len(body) < 30_000
    assert "KMEANS_MAX_" in refusal(read, body, media_type, limits=SMALL, status=413).detail


def test_a_tiny_workbook_cannot_take_gigabytes_under_the_default_limits():
    body = workbook(a=lambda sheet: (sheet.write("A1", 1), sheet.write("AX1000000", 1)))
    limits = Limits(250_000_000, 20_000, 1 << 31)
    assert "stray cell" in refusal(read, body, XLSX, limits=limits, status=413).detail


def test_a_sheet_is_read_as_a_text_file_is():
    day = datetime.date(2024, 1, 5)
    rows = [[], [None, "Sales"], [], [None, "Shop", "Opened", 2023, 2024]]
    rows += [[None, "A", day, 1.234, "2,5"], [], [None, "B", day, "3,5", 4], [None, "C", day, 1, 1]]
    training = read(workbook(a=[*rows, [None, "Total", None, 5.734, 7.5]]), XLSX)
    assert training.summary.columns == ["2023", "2024"]
    assert training.matrix.tolist() == [[1.234, 2.5], [3.5, 4], [1, 1]]
    assert reasons(training) == {"Shop": "text", "Opened": "date"}
    assert training.summary.skipped_lines == [1, 2, 3, 6, 9]


def test_a_formula_error_in_a_sheet_is_refused_by_line():
    def write(sheet):
        sheet.write_column("A1", ["a", 1, 2])
        sheet.write_formula("A4", "=1/0", value="#DIV/0!")

    assert refusal(read, workbook(a=write), XLSX).detail.startswith('Line 4, column "a": "#DIV/0!"')


def test_the_sheet_with_numbers_is_found_and_a_choice_between_two_is_asked_for():
    north, south = [["a"], [1], [2]], [["a"], [3], [4]]
    assert read(workbook(Cover=[["Report"]], North=north, Blank=[]), XLSX).summary.rows == 2
    both = workbook(North=north, South=south)
    for query in ("", "sheet=West"):
        error = refusal(read, both, XLSX, query)
        assert error.errors[0][0] == "/sheet"
        assert '"North", "South"' in error.detail
    for query in ("sheet=south", "sheet=2"):
        assert read(both, XLSX, query).matrix.tolist() == [[3], [4]]
