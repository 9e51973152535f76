"""The form in which weights pass between training and the disk. It needs no torch."""

import numpy as np

Arrays = dict[str, np.ndarray]
