"""Which rider sits on which two-wheeler. They are two entities and one hazard."""

import numpy as np
from numpy.typing import NDArray

from hats.depth.outlines import Outlines, class_flags

_RIDERS, _MOUNTS = class_flags("rider"), class_flags("bicycle", "motorcycle")


def riders_of(outlines: Outlines) -> NDArray[np.intp]:
    """For each id, that of its rider, or else its own."""
    result = np.arange(len(outlines.classes))
    riders, mounts = (np.flatnonzero(kind[outlines.classes] & (outlines.areas > 0)) for kind in (_RIDERS, _MOUNTS))
    if len(riders) and len(mounts):
        above, below = outlines.borders[riders[None]], outlines.borders[mounts[:, None]]
        shared = (np.minimum(above[..., 2:], below[..., 2:]) - np.maximum(above[..., :2], below[..., :2])).clip(0)
        spans = np.maximum(above[..., 2:], below[..., 2:]) - np.minimum(above[..., :2], below[..., :2])
        fits = (shared / spans).prod(axis=2) * (above[..., 1] < below[..., 1])
        ridden = (fits.max(axis=1) > 0.06) & (fits.max(axis=1) == fits.max(axis=0)[fits.argmax(axis=1)])
        result[mounts[ridden]] = riders[fits.argmax(axis=1)[ridden]]
    return result
