"""Each entity's colours, which tell a red light from a green one, a sign's face from its back, and tail from head."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hats.depth.outlines import class_flags

HUES = ("red", "amber", "green", "blue", "white")
LIGHTS = HUES[:3]
_PLAIN = class_flags("", "road", "sidewalk", "building", "wall", "fence", "vegetation", "terrain", "sky")


@njit(cache=True, nogil=True)
def _tally(rgb: NDArray, ids: NDArray, plain: NDArray, tops: NDArray, spans: NDArray, gains: NDArray) -> NDArray:
    """(N + 1, thirds of the height, 8): pixels, brightness, its square, and the strength of each hue."""
    sums = np.zeros((len(plain), 3, 3 + len(HUES)), np.float32)
    for v in range(ids.shape[0]):
        for u in range(ids.shape[1]):
            entity = ids[v, u]
            if plain[entity]:
                continue
            red, green, blue = rgb[v, u, 0] * gains[0], rgb[v, u, 1] * gains[1], rgb[v, u, 2] * gains[2]
            third = min(max(int(3 * (v - tops[entity]) / spans[entity]), 0), 2)
            bright = max(red, green, blue)
            sums[entity, third, 0] += 1
            sums[entity, third, 1] += bright
            sums[entity, third, 2] += bright * bright
            sums[entity, third, 3] += max(red - 1.35 * max(green, blue), 0)
            sums[entity, third, 4] += max(min(red, 1.3 * green) - 1.6 * blue, 0) * (red > 0.9 * green)
            sums[entity, third, 5] += max(green - 1.3 * red, 0) * (green > 0.85 * blue)
            sums[entity, third, 6] += max(blue - 1.2 * max(red, green), 0)
            sums[entity, third, 7] += max(min(red, green, blue) - 0.6, 0)
    return sums


def colours_of(rgb: NDArray, ids: NDArray, classes: NDArray, extents: NDArray) -> NDArray[np.float32]:
    """(N + 1, 3, 7) for each third from the top: brightness, contrast and `HUES`.

    `extents` holds each entity's top and bottom as fractions of the height. The picture is balanced on its mean first,
    so that another camera's tint and exposure do not count.
    """
    mean = rgb[::16, ::16].reshape(-1, 3).mean(axis=0) + 8
    gains = (np.sqrt(mean.mean() / 85) / mean / 3).astype(np.float32)
    tops, bottoms = (extents * len(ids)).T
    sums = _tally(rgb, ids, _PLAIN[classes], tops.copy(), np.maximum(bottoms - tops, 1), gains)
    means = sums[..., 1:] / np.maximum(sums[..., :1], 1)
    means[..., 1] = np.sqrt(np.maximum(means[..., 1] - means[..., 0] ** 2, 0))
    return means


def light_shown(colours: NDArray) -> str | None:
    """Of one traffic light. A lamp's hue counts for most in the third where that lamp sits."""
    strengths = (colours[:, 2:5] * np.array([[1.0, 0.4, 0.05], [0.6, 1.0, 0.25], [0.2, 0.3, 0.5]])).sum(axis=0)
    strengths[0] += 0.8 * colours[0, 3]  # a bright red lamp burns out to orange
    return LIGHTS[int(strengths.argmax())] if strengths.max() > 0.002 else None
