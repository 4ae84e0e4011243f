"""Small drives for tests. A road user is (class, a function from seconds to x, y, yaw, or to None while unseen)."""

import math
from dataclasses import replace

import numpy as np

from hats.qxg.builder import QxgBuilder
from hats.scene.classes import TRACK_CLASSES
from hats.scene.tracks import Tracks

SIZES = {"pedestrian": (0.6, 0.6, 1.7), "traffic_cone": (0.4, 0.4, 0.7), "truck": (5.5, 2.1, 2.4)}


def steady(x, y, vx=0.0, vy=0.0, yaw=None):
    heading = math.atan2(vy, vx) if yaw is None else yaw
    return lambda t: (x + vx * t, y + vy * t, heading)


def braking(x, speed, start, rate, y=0.0):
    def pose(t):
        spent = min(max(t - start, 0.0), speed / rate)
        return x + speed * (min(t, start) + spent) - rate * spent**2 / 2, y, 0.0

    return pose


def circling(radius, speed, offset=0.0, start=0.0):
    """Round a bend to the left, `offset` to the left of the line through the origin and `start` metres along it."""

    def pose(t):
        angle = (start + speed * t) / radius
        return (radius - offset) * math.sin(angle), radius - (radius - offset) * math.cos(angle), angle

    return pose


def drive(ego, others=None, seconds=6.0, rate=10, noise=0.0, seed=0):
    rng, frames = np.random.default_rng(seed), []
    for t in np.arange(round(seconds * rate) + 1) / rate:
        users = {"ego": ("car", ego), **(others or {})}
        seen = {name: (label, pose(t)) for name, (label, pose) in users.items() if pose(t)}
        boxes = np.array([(x, y, 0.8, *SIZES.get(label, (4.2, 1.8, 1.5)), yaw) for label, (x, y, yaw) in seen.values()])
        boxes[1:, [0, 1, 6]] += noise * rng.normal(size=(len(seen) - 1, 3)) * (1, 1, 0.3)
        classes = np.array([TRACK_CLASSES.index(label) for label, _ in seen.values()], np.uint8)
        frames.append(Tracks(round(t * 1e9), tuple(seen), classes, boxes))
    return frames


def moved(tracks, x, y, angle=0.0):
    boxes = tracks.boxes.copy()
    place = (boxes[:, 0] + 1j * boxes[:, 1]) * np.exp(1j * angle) + complex(x, y)
    boxes[:, 0], boxes[:, 1], boxes[:, 6] = place.real, place.imag, np.angle(np.exp(1j * (boxes[:, 6] + angle)))
    return replace(tracks, boxes=boxes)


def built(frames, settings=None):
    builder = QxgBuilder(settings)
    return [builder.update(tracks) for tracks in frames]


def write_csv(path, frames, ego_action=None):
    lines = ["t,id,class,x,y,z,length,width,height,yaw" + (",action" if ego_action else "")]
    for tracks in frames:
        for name, label, box in zip(tracks.ids, tracks.classes, tracks.boxes, strict=True):
            action = [ego_action(tracks.stamp / 1e9) if name == "ego" else ""] if ego_action else []
            lines.append(",".join([str(tracks.stamp / 1e9), name, TRACK_CLASSES[label], *map(str, box), *action]))
    path.write_text("\n".join(lines) + "\n")
    return str(path)
