"""Names for the array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]  # float32 or float64, C-contiguous
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int32]
Indices = NDArray[np.uint32]  # unsigned, so that kernels index without a check for negatives
