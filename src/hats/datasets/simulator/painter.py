"""Draws a mesh as a camera sees it, far faces first."""

import cv2
import numpy as np
from numpy.typing import NDArray

from hats.datasets.simulator.mesh import Mesh
from hats.scene.camera import Camera

SKY = 23  # Cityscapes' label id
ZENITH, HAZE = np.array([104, 158, 222]), np.array([212, 224, 236])
SUN = np.array([-0.55, -0.35, 0.76])
NEAR, FAR, VISIBILITY = 1.0, 170.0, 330.0  # m
OVERSAMPLING = 2
FRACTION_BITS = 3


def _beyond_near_plane(corners: NDArray, depths: NDArray) -> NDArray[np.float64]:
    kept = []
    for this in range(4):
        if (depths[this - 1] < NEAR) != (depths[this] < NEAR):
            share = (NEAR - depths[this - 1]) / (depths[this] - depths[this - 1])
            kept.append(corners[this - 1] + share * (corners[this] - corners[this - 1]))
        if depths[this] >= NEAR:
            kept.append(corners[this])
    return np.array(kept)


def _shaded(mesh: Mesh, rows: NDArray, normals: NDArray, depths: NDArray) -> NDArray[np.float64]:
    light = np.where(mesh.glows[rows], 1.0, 0.76 + 0.34 * (normals @ SUN).clip(-0.25))
    haze = 1 - np.exp(-depths.clip(0)[:, None] / VISIBILITY)
    return (mesh.colours[rows] * light[:, None] * (1 - haze) + HAZE * haze).clip(0, 255)


def paint(mesh: Mesh, camera: Camera) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.uint16]]:
    """The image, its inverse depth in 1/m, and its Cityscapes instance ids. The mesh is in `base_link`."""
    eye = camera.pose[:3, 3]
    depths = (mesh.quads - eye) @ camera.pose[:3, 2]
    rows = np.flatnonzero((depths.max(axis=1) > NEAR) & (depths.min(axis=1) < FAR))
    rows = rows[np.argsort(-np.linalg.norm(mesh.anchors[rows] - eye, axis=1), kind="stable")]
    quads = mesh.quads[rows]
    normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
    offsets = np.einsum("kc,kc->k", normals, quads[:, 0] - eye)
    facing = offsets < 0
    rows, quads, normals, offsets = rows[facing], quads[facing], normals[facing], offsets[facing]
    depths = depths[rows]
    colours = _shaded(mesh, rows, normals / np.linalg.norm(normals, axis=1, keepdims=True), depths.min(axis=1))

    fine = camera.resized(camera.width * OVERSAMPLING, camera.height * OVERSAMPLING)
    sky = ZENITH + (HAZE - ZENITH) * np.linspace(0, 2.1, fine.height).clip(0, 1)[:, None, None]
    canvas = cv2.resize(sky.astype(np.uint8), (fine.width, fine.height), interpolation=cv2.INTER_NEAREST)
    face_map = np.full((camera.height, camera.width), len(rows), np.int32)
    for view, layer, values in (
        (fine, canvas, colours.tolist()),
        (camera, face_map, np.arange(len(rows))[:, None].tolist()),
    ):
        outlines = list((view.project(quads)[0].clip(-1e7, 1e7) * 2**FRACTION_BITS).round().astype(np.int32))
        for face in np.flatnonzero(depths.min(axis=1) < NEAR):
            pixels, _ = view.project(_beyond_near_plane(quads[face], depths[face]))
            outlines[face] = (pixels * 2**FRACTION_BITS).round().astype(np.int32)
        for outline, value in zip(outlines, values, strict=True):
            cv2.fillConvexPoly(layer, outline, value, cv2.LINE_8, FRACTION_BITS)

    # On a plane, inverse depth is linear in the pixel's ray. The last row is the sky's.
    planes = np.vstack([normals @ camera.pose[:3, :3] / offsets[:, None], np.zeros(3)]).astype(np.float32).T.copy()
    right = (np.arange(camera.width, dtype=np.float32) - camera.cx) / camera.fx
    down = (np.arange(camera.height, dtype=np.float32)[:, None] - camera.cy) / camera.fy
    inverse_depth = planes[0][face_map] * right + planes[1][face_map] * down + planes[2][face_map]
    # A face that is seen edge-on covers pixels whose rays meet its plane far outside it.
    limits = np.vstack([1 / depths.clip(NEAR), np.zeros(4)]).astype(np.float32)
    inverse_depth = inverse_depth.clip(limits.min(axis=1)[face_map], limits.max(axis=1)[face_map])
    rgb = cv2.resize(canvas, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
    return np.asarray(rgb, np.uint8), inverse_depth, np.append(mesh.labels[rows], SKY).astype(np.uint16)[face_map]
