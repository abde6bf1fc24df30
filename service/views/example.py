"""The sample table: generated customers in five segments, with the flaws of a real export."""

import csv
import io
from functools import cache

import numpy as np

COLUMNS = ("age", "income", "orders_per_year", "basket_value", "discount_share")
DECIMALS = (0, -2, 0, 2, 2)
SEGMENTS = (  # customers, then the mean and the spread of each column
    (380, (41, 62_000, 26, 85, 0.15), (4.5, 7_000, 3.5, 11, 0.04)),
    (290, (24, 27_000, 12, 32, 0.30), (2.5, 4_500, 3.0, 7, 0.05)),
    (230, (67, 42_000, 8, 68, 0.10), (4.5, 6_000, 2.2, 10, 0.03)),
    (180, (38, 45_000, 40, 40, 0.58), (5.0, 6_000, 4.0, 8, 0.06)),
    (114, (50, 118_000, 15, 190, 0.06), (5.5, 10_000, 3.0, 18, 0.02)),
)
ODDBALLS = (
    (22, 24_000, 11, 260, 0.31),
    (44, 60_000, 74, 90, 0.12),
    (69, 41_000, 37, 66, 0.66),
    (52, 121_000, 14, 35, 0.49),
    (27, 139_000, 9, 41, 0.28),
    (40, 47_000, 43, 215, 0.61),
)
REGIONS = ("north", "east", "south", "west")
GAP_SHARE = 0.01


@cache
def customers_csv() -> str:
    """1,200 customers: an id, a text column, and five numbers in mixed units with a few gaps."""
    rng = np.random.default_rng(0)
    segments = [rng.normal(mean, spread, (size, len(COLUMNS))) for size, mean, spread in SEGMENTS]
    values = rng.permutation(np.abs(np.vstack([*segments, ODDBALLS])))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["customer_id", "region", *COLUMNS])
    for number, row in enumerate(values, start=1):
        cells = {
            column: f"{round(value, decimals):.{max(decimals, 0)}f}"
            for column, value, decimals in zip(COLUMNS, row, DECIMALS, strict=True)
        }
        if rng.random() < GAP_SHARE:
            cells["age"] = ""
        writer.writerow([f"C{number:04}", rng.choice(REGIONS), *cells.values()])
    return text.getvalue()
