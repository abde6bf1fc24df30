"""From the bytes of a request to the matrix that is clustered or scored."""

from service.readers.errors import ReadError
from service.readers.formats import MEDIA_TYPES
from service.readers.ids import decode_ids
from service.readers.limits import Limits
from service.readers.scoring import Scoring, read_scoring
from service.readers.training import Training, read_training

__all__ = [
    "MEDIA_TYPES",
    "Limits",
    "ReadError",
    "Scoring",
    "Training",
    "decode_ids",
    "read_scoring",
    "read_training",
]
