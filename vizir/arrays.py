"""The array type used in annotations."""

from typing import Any

import numpy as np

type Array = np.ndarray[Any, np.dtype[Any]]
