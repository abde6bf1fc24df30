"""Generated files in the shape of well-known public exports, sent with no reading options."""

import numpy as np
import pytest

ROWS = 60
A, B = np.random.default_rng(0).normal(500, 100, (2, ROWS)).round(2)


def export(header, line, **replaced):
    """`line` is a template; `replaced` gives other templates for some rows, such as `row3`."""
    lines = (
        replaced.get(f"row{n}", line).format(n=n, m=n + 99, a=a, b=b)
        for n, a, b in zip(range(1, ROWS + 1), A, B, strict=True)
    )
    return "\r\n".join([header, *lines]).encode("latin-1")


EXPORTS = {
    "R data set": (export("rownames,a,b", "{n},{a},{b}"), {"rownames": "row number"}, {}),
    "padded id": (
        export("CustomerID,Genre,a,b", "{n:04},Male,{a},{b}"),
        {"CustomerID": "id", "Genre": "text"},
        {},
    ),
    "id from 100": (export("Customer ID,a,b", "{m},{a},{b}"), {"Customer ID": "id"}, {}),
    "semicolons": (export('"a";"b"', "{a};{b}"), {}, {}),
    "gaps and text": (
        export("species,a,b,sex", "Adelie,{a},{b},male", row4="Adelie,NA,NA,NA"),
        {"species": "text", "sex": "text"},
        {"a": [3], "b": [3]},
    ),
    "empty column": (
        export("CUST_ID,a,b,TESTING", "C{m},{a},{b},", row2="C0,{a},,", row9="C1,{a},,"),
        {"CUST_ID": "id", "TESTING": "empty"},
        {"b": [1, 8]},
    ),
    "stray bytes in notes": (
        export("a,b,,", "{a},{b},,", row5="{a},{b},,1)\xa0annual spending", row6="{a},{b},,2"),
        {"x2": "empty", "x3": "no name"},
        {},
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_clustered_on_its_measurements_alone(stack, name):
    body, ignored, gaps = EXPORTS[name]
    job = stack.run(content=body, headers={"Content-Type": "text/csv"}, params={"k": 1})
    found = job["input"]
    assert (found["rows"], found["columns"]) == (ROWS, ["a", "b"])
    assert {column["name"]: column["reason"] for column in found["ignored_columns"]} == ignored
    assert found["missing_cells"] == {column: len(rows) for column, rows in gaps.items()}
    means = [np.delete(A, gaps.get("a", [])).mean(), np.delete(B, gaps.get("b", [])).mean()]
    assert job["result"]["centroids"][0] == pytest.approx(means)
