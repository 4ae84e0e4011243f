"""Solids made of flat, four-cornered faces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hats.datasets.simulator.script import Colour

Span = tuple[float, float]


@dataclass(frozen=True)
class Mesh:
    """The faces of one object are painted in their order, and objects from far to near."""

    quads: NDArray[np.float64]  # (K, 4, 3), counter-clockwise as seen from outside
    colours: NDArray[np.float64]  # (K, 3)
    labels: NDArray[np.int64]  # (K,) in Cityscapes' instanceIds coding
    glows: NDArray[np.bool_]  # (K,) lamps are not shaded
    anchors: NDArray[np.float64]  # (K, 3) where the face's object stands; infinitely far for the ground

    def placed(self, x: float, y: float, yaw: float = 0.0, scale: float = 1.0) -> "Mesh":
        turn = scale * np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
        return replace(self, quads=self.quads @ turn + (x, y, 0), anchors=self.anchors @ turn + (x, y, 0))

    def labelled(self, label: int) -> "Mesh":
        return replace(self, labels=np.full(len(self.quads), label))

    def on_the_ground(self) -> "Mesh":
        return replace(self, anchors=np.tile([0, 0, -1e30], (len(self.quads), 1)))


def faces(quads: ArrayLike, colour: Colour, glows: bool = False) -> Mesh:
    corners = np.asarray(quads, float).reshape(-1, 4, 3)
    count = len(corners)
    colours = np.tile(np.array(colour, float), (count, 1))
    return Mesh(corners, colours, np.zeros(count, np.int64), np.full(count, glows), np.zeros((count, 3)))


def joined(meshes: Iterable[Mesh]) -> Mesh:
    return Mesh(*(np.concatenate(parts) for parts in zip(*(vars(mesh).values() for mesh in meshes), strict=True)))


def rectangle(x: Span, y: Span, z: float = 0.0) -> NDArray[np.float64]:
    """A level face that looks up."""
    return np.array([(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)])


def walls(*rings: NDArray) -> NDArray[np.float64]:
    """The faces between rings of corners, lowest first. Those of rectangles look right, ahead, left and back."""
    stack = np.array(rings)
    turned = np.roll(stack, -1, axis=1)
    return np.stack([stack[:-1], turned[:-1], turned[1:], stack[1:]], axis=2).reshape(-1, 4, 3)


def solid(colour: Colour, *rings: NDArray) -> Mesh:
    """Rectangles, lowest first, with their walls and a lid."""
    return faces([*walls(*rings), rings[-1]], colour)


def block(colour: Colour, x: Span, y: Span, z: Span) -> Mesh:
    return solid(colour, rectangle(x, y, z[0]), rectangle(x, y, z[1]))


def ball(colour: Colour, centre: Sequence[float], radius: float, heights: Span = (-1, 1), sides: int = 8) -> Mesh:
    """A faceted sphere, or the slice of it between two heights given in radii."""
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    tilts = np.linspace(np.arcsin(heights[0]), np.arcsin(heights[1]), 6)
    rings = [
        np.c_[np.cos(tilt) * np.cos(around), np.cos(tilt) * np.sin(around), np.full(sides, np.sin(tilt))]
        for tilt in tilts
    ]
    return faces(walls(*rings) * radius + centre, colour)


def _on(face: NDArray, across: ArrayLike, up: ArrayLike) -> NDArray[np.float64]:
    u, v = np.asarray(across)[..., None], np.asarray(up)[..., None]
    return (1 - v) * ((1 - u) * face[0] + u * face[1]) + v * ((1 - u) * face[3] + u * face[2])


def patch(face: NDArray, across: Span, up: Span) -> NDArray[np.float64]:
    """A part of a face, in shares of its width from the left and of its height."""
    return _on(face, [across[0], across[1], across[1], across[0]], [up[0], up[0], up[1], up[1]])


def disc(face: NDArray, across: float, up: float, radius: float, hole: float = 0.0) -> NDArray[np.float64]:
    """A disc or ring in a face's plane. Its place is in shares of the face, and its radii are in metres."""
    width, height = np.linalg.norm(face[[1, 3]] - face[0], axis=1)
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    return walls(
        *(_on(face, across + r * np.cos(angles) / width, up + r * np.sin(angles) / height) for r in (radius, hole))
    )
