"""From the bytes of a request to the matrix that is clustered or scored.

`request` picks a reader from `formats`, which asks `grid` where the table is. `training` and
`scoring` then turn the table into a matrix with `columns`. docs/tables.md states the rules.
"""

from service.readers.columns.ids import decode_ids
from service.readers.limits import Limits
from service.readers.options import bad_options
from service.readers.request import MEDIA_TYPES
from service.readers.scoring import Scoring, read_scoring
from service.readers.training import Training, read_training

__all__ = [
    "MEDIA_TYPES",
    "Limits",
    "Scoring",
    "Training",
    "bad_options",
    "decode_ids",
    "read_scoring",
    "read_training",
]
