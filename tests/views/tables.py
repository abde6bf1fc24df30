import csv
import io

import numpy as np

AWKWARD_NAMES = ["<script>alert(1)</script>", "=1+1", "$_{$", "\"'&lt;`a`", "{{7*7}}", "日本語"]


def groups(count, columns, size=100):
    """`count` groups of rows, far apart."""
    centres = 20.0 * np.arange(count)[:, None] * np.ones(columns)
    noise = np.random.default_rng(0).normal(size=(count * size, columns))
    return np.repeat(centres, size, axis=0) + noise


def awkward_table():
    """A file's name and bytes, with markup or a formula wherever the user supplies text."""
    rows = groups(2, len(AWKWARD_NAMES))
    rows[:, 0] *= 1000  # so that a warning quotes this column's name
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["id", "<b>note</b>", *AWKWARD_NAMES])
    writer.writerows([f"=<i>{number}", "<u>", *row] for number, row in enumerate(rows))
    return "<img src=x onerror=alert(1)>.csv", text.getvalue().encode()
