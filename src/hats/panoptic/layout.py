"""The sizes and channels that the built-in network and its post-processing agree on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hats.scene.classes import ENTITY_CLASSES

INPUT_WIDTH, INPUT_HEIGHT = 1024, 512
STRIDE = 4
"""Input pixels to a cell of the output."""

BONNET = len(ENTITY_CLASSES)
"""A class of its own, so that the ego's bonnet is never taken for a car. It gives no entity."""

CLASSES = BONNET + 1
BOX = slice(CLASSES, CLASSES + 4)
"""The logarithm of the distance in cells to the left, top, right and bottom of the cell's instance."""

QUALITY = CLASSES + 4
"""The logit of that box's expected overlap with the true one."""

CHANNELS = QUALITY + 1


class Cells(NamedTuple):
    """The network's output, decoded."""

    logits: NDArray[np.float32]  # (CLASSES, rows, columns)
    classes: NDArray[np.int32]  # (rows, columns) the likeliest
    chances: NDArray[np.float32]  # of that class
    boxes: NDArray[np.float32]  # (4, rows, columns) left, top, right and bottom of the cell's instance
    qualities: NDArray[np.float32]  # from 0 to 1
