"""Makes a training frame look like another camera's, or another day's."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.panoptic.ground_truth import TAUGHT_CLASS
from hats.panoptic.layout import BONNET, INPUT_HEIGHT, INPUT_WIDTH
from hats.panoptic.regions import nearest_resized
from hats.scene.classes import ENTITY_CLASSES, FIRST_THING

SIZE = (INPUT_WIDTH, INPUT_HEIGHT)
_SCARCE = (TAUGHT_CLASS >= FIRST_THING) & (TAUGHT_CLASS < BONNET) & (ENTITY_CLASSES.index("car") != TAUGHT_CLASS)


def resized(rgb: NDArray, instance_ids: NDArray) -> tuple[NDArray, NDArray]:
    return cv2.resize(rgb, SIZE, interpolation=cv2.INTER_AREA), nearest_resized(instance_ids, *SIZE)


def pasted(rgb: NDArray, instance_ids: NDArray, other_rgb: NDArray, other_ids: NDArray) -> tuple[NDArray, NDArray]:
    """With the other frame's road users, all but its cars, where they stood there: so their size fits their place."""
    taken = _SCARCE[other_ids] & (other_ids >= 1000)
    share = cv2.GaussianBlur(taken.astype(np.float32), (3, 3), 0)
    renumbered = other_ids + 999 - 2 * (other_ids % 1000)  # from the top down, clear of this frame's numbers
    return cv2.blendLinear(other_rgb, rgb, share, 1 - share), np.where(taken, renumbered, instance_ids)


def reframed(rgb: NDArray, instance_ids: NDArray, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """Mirrored, zoomed, squeezed and shifted, as by another lens and mounting. Past the edge nothing is labelled."""
    zoom = np.exp(random.uniform(-0.35, 0.45) * (random.random() < 0.75))
    scale = np.array([zoom * random.choice([-1, 1]), zoom * random.uniform(0.85, 1.08)])
    centre = (np.array(SIZE) - 1) / 2
    shift = random.uniform(-1, 1, 2) * np.abs(np.abs(scale) - 1) * centre + (0, random.uniform(-0.03, 0.15) * SIZE[1])
    warp = np.column_stack([np.diag(scale), centre - scale * centre + shift])
    moved = cv2.warpAffine(rgb, warp, SIZE, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return moved, cv2.warpAffine(instance_ids, warp, SIZE, flags=cv2.INTER_NEAREST)


def recoloured(rgb: NDArray, random: np.random.Generator) -> NDArray:
    """Another exposure, colour balance and saturation, and now and then dusk."""
    dusk = random.random() < 0.12
    gain = np.exp(random.normal(-0.5 if dusk else 0.12, 0.22) + random.normal((0.03, -0.03, 0.04), 0.06))
    gamma = np.exp(random.normal(0.25 if dusk else -0.05, 0.18))
    curve = (np.linspace(0, 1, 256)[:, None] ** gamma * gain * 255).clip(0, 255).astype(np.uint8)
    saturation = random.uniform(0.6, 1.5)
    return cv2.transform(cv2.LUT(rgb, curve[None]), saturation * np.eye(3) + (1 - saturation) / 3)


def sharpened(rgb: NDArray, amount: float) -> NDArray:
    """A negative amount softens."""
    return cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (5, 5), 1.0), -amount, 0)


def degraded(rgb: NDArray, random: np.random.Generator) -> NDArray:
    """Glare, rain, blur, noise, or a sharper lens."""
    height, width = rgb.shape[:2]
    if random.random() < 0.1:
        x, y = np.meshgrid(np.linspace(0, 2, 32), np.linspace(0, 1, 16))
        spread = ((x - random.uniform(0, 2)) ** 2 + (y - random.uniform(0, 0.5)) ** 2) / random.uniform(0.05, 0.5)
        glare = cv2.resize((np.exp(-spread) * random.uniform(80, 200)).astype(np.uint8), (width, height))
        rgb = cv2.add(rgb, cv2.merge([glare] * 3))
    if random.random() < 0.08:
        rgb = cv2.convertScaleAbs(rgb, alpha=0.75, beta=35)
        for x, y, radius in random.integers((0, 0, 4), (width, height, 22), (25, 3)):
            drop = rgb[y : y + 2 * radius, x : x + 2 * radius]
            drop[:] = cv2.blur(drop, (radius, radius))
    lens = random.random()
    if lens < 0.12:
        rgb = cv2.blur(rgb, tuple(random.integers(0, 3, 2) * 2 + 1))
    elif lens < 0.45:
        rgb = sharpened(rgb, random.uniform(0.5, 2.0))
    if random.random() < 0.25:
        strength = int(random.integers(4, 16))
        rgb = cv2.addWeighted(rgb, 1, random.integers(0, strength, rgb.shape, np.uint8), 1, -strength / 2)
    return rgb
