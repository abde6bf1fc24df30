"""Seeded properties of the readers, on generated tables."""

import contextlib
import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.problems import Problem
from service.readers import decode_ids
from service.readers.request import XLSX
from tests.tables.files import WRITERS, read, score


def seeded(examples):
    return settings(max_examples=examples, deadline=None, derandomize=True, database=None)


@st.composite
def tables(draw):
    """An id, a text, and measurements with gaps. A sheet keeps 15 digits, so they have fewer."""
    count = draw(st.integers(1, 12))
    number = st.integers(-(10**6), 10**6) | st.integers(-(10**12), 10**12).map(lambda n: n / 1e4)

    def column(cells):
        return draw(st.lists(cells, min_size=count, max_size=count))

    measured = {name: column(number | st.none()) for name in "abc"[: draw(st.integers(1, 3))]}
    measured = {name: [*cells, 0.5] for name, cells in measured.items()}
    notes = [*column(st.text('xy ,;"é', max_size=5)), "z"]
    return {"id": [f"r{row}" for row in range(count + 1)], "note": notes, **measured}


def matrix_of(table):
    return np.array([table[name] for name in "abc" if name in table], float).T


@pytest.mark.parametrize("media_type", WRITERS)
def test_any_table_gives_its_numbers_and_ids_and_scores_in_any_column_order(media_type):
    @seeded(8 if media_type == XLSX else 60)
    @given(tables(), st.data())
    def check(table, data):
        training = read(WRITERS[media_type](table), media_type)
        np.testing.assert_array_equal(training.matrix, matrix_of(table))
        assert decode_ids(training.ids).to_pylist() == table["id"]
        shuffled = dict(data.draw(st.permutations(list(table.items()))))
        scored = score(training.layout, WRITERS[media_type](shuffled), media_type)
        np.testing.assert_array_equal(scored.matrix, training.matrix)

    check()


@seeded(100)
@given(tables(), st.data())
def test_skipped_lines_lead_from_each_label_back_to_its_line(table, data):
    lines = WRITERS["text/csv"](table).decode().splitlines()
    for _ in range(data.draw(st.integers(1, 4))):
        empty = data.draw(st.sampled_from(["", "  ", "," * (len(table) - 1)]))
        lines.insert(data.draw(st.integers(0, len(lines) - 1)), empty)
    training = read("\n".join(lines))
    skipped = training.summary.skipped_lines
    _header, *kept = (line for number, line in enumerate(lines, 1) if number not in skipped)
    assert [line.partition(",")[0] for line in kept] == table["id"]
    np.testing.assert_array_equal(training.matrix, matrix_of(table))


@seeded(400)
@given(
    st.lists(st.sampled_from([*'12 ,;.\t\n\n\r"-#%a', "id", "NA", "Total", "1e999"]), max_size=30)
)
def test_any_text_is_read_or_refused(pieces):
    with contextlib.suppress(Problem):
        training = read("".join(pieces))
        assert training.matrix.shape == (training.summary.rows, len(training.summary.columns))
        assert training.matrix.size


@seeded(150)
@given(
    rows=st.lists(
        st.tuples(st.floats(-1e9, 1e9), st.text('ab ,;"\n\té', max_size=6), st.floats(-1, 1)),
        min_size=1,
        max_size=4,
    ),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_dialect_gives_back_the_numbers(rows, delimiter, decimal, ending, quoting, encoding):
    cells = [
        [f"{a:.4f}".replace(".", decimal), t, f"{b:.17e}".replace(".", decimal)] for a, t, b in rows
    ]
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([["a", "note", "b"], *cells])
    matrix = read(file.getvalue().encode(encoding)).matrix
    assert matrix.tolist() == [[float(f"{a:.4f}"), b] for a, _, b in rows]
