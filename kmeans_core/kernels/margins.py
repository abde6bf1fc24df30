"""What a key proves about a true distance. Each lane is a row, and `lengths` are the rows'.

Three things blur a score: float32 arithmetic, the centroid's rounding and the row's rounding.
"""

import numpy as np

from kmeans_core.kernels.coding import CODE_LENGTH
from kmeans_core.kernels.compiler import inline
from kmeans_core.kernels.screening import Screen
from kmeans_core.kernels.vectors import (
    Lanes,
    from_bits,
    maximum,
    minimum,
    multiply_add,
    square_root,
)

# A score is off by at most 8 roundings of the two squared norms, and the centroid's norm is at
# most twice the row's plus twice the score.
_OF_NORM = 25 * 2.0**-24
_OF_SCORE = 2.0**-18
_SMALLEST_KEY = np.float32(1e-30).view(np.int32)


@inline
def lengths_of(scales: Lanes) -> Lanes:
    return scales * (1.001 * CODE_LENGTH)


@inline
def _centroid_error(distances: Lanes, lengths: Lanes, screen: Screen) -> Lanes:
    return minimum(distances + lengths, screen.longest) * screen.rounding


@inline
def at_least(keys: Lanes, lengths: Lanes, screen: Screen) -> Lanes:
    """The coded row is at least this far from the key's centroid, and from those of larger keys."""
    scores = from_bits(maximum(keys, _SMALLEST_KEY) & ~screen.mask)
    squares = multiply_add(scores, 1 - _OF_SCORE, lengths * lengths * -_OF_NORM)
    distances = square_root(maximum(squares, 0))
    return maximum(distances - _centroid_error(distances, lengths, screen), 0)


@inline
def at_most(keys: Lanes, lengths: Lanes, screen: Screen) -> Lanes:
    """The coded row is at most this far from the key's centroid."""
    scores = from_bits(maximum(keys, _SMALLEST_KEY) | screen.mask)
    distances = square_root(multiply_add(scores, 1 + _OF_SCORE, lengths * lengths * _OF_NORM))
    return distances + _centroid_error(distances, lengths, screen)


@inline
def row_error(lengths: Lanes, screen: Screen) -> Lanes:
    """The true row is at most this far from the coded one."""
    return lengths * screen.rounding


@inline
def may_lose(near: Lanes, far: Lanes, lengths: Lanes, screen: Screen) -> Lanes:
    """Whether a centroid `at_most` `near` could lose the true row to one `at_least` `far`.

    The row's error counts only along the line between the two, so close centroids feel less of it.
    """
    both = far + near
    return (far - near) * both <= row_error(lengths, screen) * 2 * minimum(both, 2 * screen.longest)
