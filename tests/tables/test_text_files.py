import numpy as np
import pytest

from service.readers import Limits, decode_ids
from service.readers.request import CSV
from tests.tables.files import parquet, read, reasons, refusal

CLEAN = "a,b\n1.5,2.25\n3,-4\n1200.5,6\n"
ROWS = [[1.5, 2.25], [3, -4], [1200.5, 6]]
LONG = "a,b\n" + "1.5,2\n" * 300  # what follows it is beyond the lines that are sampled

SAVED = {
    "decimal commas": "a;b\n1,5;2,25\n3;-4\n1200,5;6\n",
    "decimal commas, grouped": "a;b\n1,5;2,25\n3;-4\n1.200,5;6\n",
    "decimal commas, quoted": 'a,b\n"1,5","2,25"\n3,-4\n"1\u202f200,5",6\n',
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "Swiss thousands": CLEAN.replace("1200.5", "1'200.5"),
    "accounting": 'a,b\n$1.50,$2.25\n$3.00,($4.00)\n"$1,200.50",$6.00\n',
    "units in cells": "a,b\n1.5 kg,2.25\n3 kg,\u22124\n1200.5 kg,6\n",
    "trailing minus": CLEAN.replace("-4", "4-"),
    "percent": "a,b\n150%,2.25\n300%,-4\n120050%,6\n",
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "     a     b\n   1.5  2.25\n     3    -4 \n1200.5     6\n",
    "spaces round cells": " a , b \n 1.5 , 2.25 \n 3 , -4\n1200.5 ,6\n",
    "spaces before quotes": '"a", "b"\n"1.5", "2.25"\n"3", "-4"\n"1200.5", "6"\n',
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Sales 2024\n" + CLEAN,
    "padded title": "Sales,\n,\n" + CLEAN,
    "title with a comma": "Sales, north\n\n" + CLEAN,
    "export details": "# Exported: 2024-01-05\nRows:,3\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "units row": CLEAN.replace("b\n", "b\nkg,cm\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n").replace("3,", ",\n  \n3,") + ",\n,\n",
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "trailing delimiter on rows only": CLEAN.replace("\n", ",\n").replace("b,", "b"),
    "footnote": CLEAN + "\nSource: the ledger\nChecked\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "totals": "n,a,b\nx,1.5,2.25\ny,3,-4\nz,1200.5,6\nTotal,1205,4.25\nAverage,401.67,1.42\n",
    "R row names": '"a" "b"\n"1" 1.5 2.25\n"2" 3 -4\n"3" 1200.5 6\n',
    "stray bytes in notes": b"a,b,\n1.5,2.25,\xa0note\n3,-4,\n1200.5,6,\n",
    "line break in a text": 'a,b,note\n1.5,2.25,"x\n7,8"\n3,-4,y\n1200.5,6,z\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form):
    training = read(SAVED[form])
    assert training.summary.columns == ["a", "b"]
    assert training.matrix.tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1,2\n3,4\n", [[1, 2], [3, 4]]),
        ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]]),
        ("1,5;2,25\n3;4\n", [[1.5, 2.25], [3, 4]]),
        ("1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", [[1, 2], [3, 4]]),
        ("Readings\n1.5,2.5\n3,4\n", [[1.5, 2.5], [3, 4]]),
        ("ann,1,2\nbob,3,4\n", [[1, 2], [3, 4]]),
        ("NA,2\n3,4\n", [[np.nan, 2], [3, 4]]),
        ("1990,2000\n1991,2004\n", [[1990, 2000], [1991, 2004]]),
        ("7", [[7]]),
        ("Ann:,1\nBob:,2\n", [[1], [2]]),
    ],
)
def test_with_no_header_the_first_row_is_data(text, rows):
    np.testing.assert_array_equal(read(text).matrix, rows)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("country,2019,2020\nA,1.5,2\nB,3,4\n", ["2019", "2020"]),
        (",0,1\n0,5,6\n1,7,8\n", ["0", "1"]),
        ("0,1\n" + "0.5,0.25\n" * 6, ["0", "1"]),
        ("Group,,Other\na,b,c\n1,2,3\n", ["a", "b", "c"]),
        ("Heights\n\ncm\n170\n180\n", ["cm"]),
        ("a,a,\n1,2,3\n", ["a", "a (2)", "x2"]),
        ("Name:,Age:\nAnn,3\nBob,4\n", ["Age:"]),
        ("mass\n1 200\n3 400\n", ["mass"]),
        ("# of rooms,size\n1,2\n", ["# of rooms", "size"]),
        ("# a b\n1 2\n3 4\n", ["a", "b"]),
        ("<script>,=1+1,$_{$\n1,2,3\n", ["<script>", "=1+1", "$_{$"]),
    ],
)
def test_the_header_is_found(text, names):
    assert read(text).summary.columns == names


@pytest.mark.parametrize(
    ("text", "pointer", "query", "rows"),
    [
        ('a,b\n"1,234",5\n', "/decimal", "decimal=.", [[1234, 5]]),
        ("a;b\n1,234;5\n", "/decimal", "decimal=,", [[1.234, 5]]),
        ("a;b\n1.234;5\n987;6\n", "/decimal", "decimal=,", [[1234, 5], [987, 6]]),
        (
            "a;b\n" + "1;2\n" * 300 + "1.234;2",
            "/decimal",
            "decimal=,",
            [[1, 2]] * 300 + [[1234, 2]],
        ),
        ("a\n1,5\n2,25\n", "/delimiter", "delimiter=;", [[1.5], [2.25]]),
        ("Größe,b\n1,2\n".encode("cp1252"), "/encoding", "encoding=cp1252", [[1, 2]]),
        ("id,b\nJosé,2\n".encode("cp1252"), "/encoding", "encoding=cp1252", [[2]]),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(text, pointer, query, rows):
    error = refusal(read, text)
    assert error.errors[0][0] == pointer
    assert f"`{pointer[1:]}`" in error.detail
    assert read(text, CSV, query).matrix.tolist() == rows


def test_one_column_settles_the_decimal_mark_of_another():
    assert read("a;b\n1.234;2,5\n").matrix.tolist() == [[1234, 2.5]]
    assert read("a;b\n1,234;2.5\n").matrix.tolist() == [[1234, 2.5]]
    late = "a;b\n" + "1.234;2\n" * 300 + "1.234;2,5\n"
    assert read(late).matrix[0].tolist() == [1234, 2]


def test_the_header_option_overrides_the_search():
    assert read("400,410\n1,2\n", CSV, "header=true").summary.columns == ["400", "410"]
    assert read("9,9\na,b\n1,2\n", CSV, "header=2").matrix.tolist() == [[1, 2]]
    assert read("2019,2020\n1,2\n", CSV, "header=false").summary.rows == 2


def test_a_table_of_only_text_has_its_names_on_the_first_full_line():
    training = read("Survey\n,colour\nAnn,red\nBob,blue\n", CSV, "categorical=colour")
    assert training.matrix.tolist() == [[0, 1], [1, 0]]


def test_the_charset_of_the_content_type_is_the_encoding():
    training = read("é,b\n1,2\n".encode("latin-1"), "text/csv; charset=ISO-8859-1")
    assert training.summary.columns == ["é", "b"]


@pytest.mark.parametrize(
    "cell", ["12x", "approx 12", "#DIV/0!", "-", "0x10", "12.-", "12%", "true", '"1,5"']
)
@pytest.mark.parametrize("above", ["a,b\n", CLEAN, LONG])
def test_one_bad_cell_is_refused_by_line_and_column(cell, above):
    error = refusal(read, f"{above}{cell},1\n2.5,3\n4.5,5\n")
    line = above.count("\n") + 1
    assert error.detail.startswith(f'Line {line}, column "a": ')
    assert error.errors[0][0] == f"/data/{line - 2}/a"


@pytest.mark.parametrize(
    "text", ["a\n12x\n1\n2\n", "a,b\n12x,y\n1,z\n2,w\n", "a,b\nabc,y\n1,z\n2,w\n"]
)
def test_a_bad_first_cell_is_not_taken_for_a_heading(text):
    assert refusal(read, text).detail.startswith('Line 2, column "a"')


@pytest.mark.parametrize("above", [CLEAN, LONG])
@pytest.mark.parametrize(
    ("line", "cause"), [("1,234,5", "more cells"), ("7", "ends before"), ('1,"2', "quote")]
)
def test_a_broken_line_is_refused_by_number(above, line, cause):
    detail = refusal(read, f"{above}{line}\n2,3\n").detail
    assert detail.startswith(f"Line {above.count(chr(10)) + 1}")
    assert cause in detail


def test_a_line_may_end_before_a_column_that_is_not_used():
    assert read("a,b,note\n1,2,x\n3,4\n").matrix.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "null", " NA ", "#N/A", "?"])
def test_gaps_are_counted_for_each_column(gap):
    training = read(f"a,b\n1,{gap}\n2,3\n{gap},5\n6,{gap}\n")
    assert training.summary.missing_cells == {"a": 1, "b": 2}
    assert training.layout.missing == "mean"


def test_empty_lines_get_no_label_and_are_listed_but_a_line_of_gaps_is_a_row():
    training = read("Title\nid,a,b\n7,1,2\n\n,,\nNA,NA,NA\n9,3,4\nTotal,4,6\n\n")
    assert training.summary.skipped_lines == [1, 4, 5, 8]
    assert decode_ids(training.ids).to_pylist() == ["7", "NA", "9"]
    assert [code for code, _ in training.warnings] == ["skipped_lines"]
    assert read("a,b\n1,2\nNA,NA\n3,4\n").summary.rows == 3


def test_a_row_named_total_is_kept_unless_it_holds_the_totals():
    assert read("company,sales\nShell,10\nBP,20\nTotal,17\n").summary.rows == 3


def test_totals_with_no_label_are_skipped():
    assert read("a,b\n1,9\n4,2\n3,3\n7,1\n5,5\n20,20\n").summary.rows == 5


def test_an_outlier_that_happens_to_be_the_sum_of_equal_rows_is_kept():
    assert read("a,b\n" + "1,1\n" * 10 + "10,10\n").summary.rows == 11


def test_a_late_word_does_not_turn_a_column_of_ones_and_zeros_into_flags():
    assert refusal(read, "a,b\n" + "1,2\n0,2\n" * 150 + "true,2\n").detail.startswith("Line 302")


def test_a_line_break_in_a_cell_survives_arrows_blocks():
    assert read("a,note\n" + '1,"x\n7,y\n7,z"\n' * 200_000).matrix.tolist() == [[1]] * 200_000


def test_a_last_row_with_only_a_name_is_a_row():
    assert read("name,a,b\nAnn,1,2\nBob,3,4\nCy,,\n").summary.rows == 3


def test_a_first_row_of_gaps_is_not_taken_for_units():
    training = read("name,a,b\nAnn,NA,NA\nBob,3,4\n")
    assert (training.summary.rows, reasons(training)) == (2, {"name": "text"})


@pytest.mark.parametrize("text", ["a,b\n", "\n\n", "a,b\n,\n", "\ufeff"])
def test_a_file_with_no_rows_says_so(text):
    assert "no rows" in refusal(read, text).detail


def test_a_binary_file_sent_as_text_is_recognised():
    assert "Parquet" in refusal(read, parquet({"a": [1]})).detail


def test_empty_lines_under_a_wide_header_cannot_fill_memory():
    text = ",".join(f"c{n}" for n in range(900)) + "\n" * 1_000_000 + "1"
    refusal(read, text, limits=Limits(1_000_000, 1000, 1 << 26), status=413)
