"""A drive as a Cityscapes-style folder with predicted masks and draft labels, for a person to correct."""

import json
import math
from pathlib import Path

import cv2
from numpy.typing import NDArray
from tqdm import tqdm

from hats.datasets.drive import Drive
from hats.depth.inverse_depth import InverseDepth
from hats.hazard.analyser import HazardAnalyser
from hats.hazard.labels import draft_record
from hats.panoptic.ground_truth import to_instance_ids
from hats.panoptic.segmenter import Segmenter
from hats.render.overlay import overlay
from hats.scene.camera import OPTICAL_AXES, Camera, Picture
from hats.scene.errors import InputError
from hats.scene.tracks import NANOSECONDS

HELD_OUT = 0.2
"""The share of frames, at the drive's end, that are marked `val`. Neighbouring frames are too alike to mix."""


def _calibration(camera: Camera) -> str:
    body = camera.pose[:3, :3] @ OPTICAL_AXES.T
    angles = math.atan2(body[2, 1], body[2, 2]), -math.asin(body[2, 0]), math.atan2(body[1, 0], body[0, 0])
    mounting = dict(zip(("x", "y", "z", "roll", "pitch", "yaw"), (*camera.pose[:3, 3], *angles), strict=True))
    lens = {"fx": camera.fx, "fy": camera.fy, "u0": camera.cx, "v0": camera.cy}
    return json.dumps({"extrinsic": mounting | {"baseline": 0.0}, "intrinsic": lens})


def _write_png(path: Path, pixels: NDArray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes())


def write_drafts(
    drive: Drive, name: str, segmenter: Segmenter, analyser: HazardAnalyser, every: float, folder: Path
) -> int:
    """Gives the number of frames. A frame in which the camera cannot see is left out."""
    records: list[dict] = []
    last: int | None = None
    for event in tqdm(drive.events(), "labelling", unit=" messages", mininterval=2):
        if isinstance(event, InverseDepth):
            analyser.observe_depth(event)
        if not isinstance(event, Picture) or (
            last is not None and 0 <= event.stamp - last < 0.95 * every * NANOSECONDS
        ):
            continue
        panoptic = segmenter.segment(event)
        if panoptic.condition != "ok":
            continue
        last, graph, frame = event.stamp, analyser.analyse(panoptic), f"{name}_{len(records):06d}_000000"
        records.append(draft_record(frame, panoptic, graph))
        _write_png(folder / "leftImg8bit/train" / name / f"{frame}_leftImg8bit.png", panoptic.rgb)
        _write_png(folder / "gtFine/train" / name / f"{frame}_gtFine_instanceIds.png", to_instance_ids(panoptic))
        _write_png(folder / "drafts" / f"{frame}.png", overlay(panoptic, graph))
        (folder / "camera/train" / name).mkdir(parents=True, exist_ok=True)
        (folder / "camera/train" / name / f"{frame}_camera.json").write_text(_calibration(panoptic.camera))
    if not records:
        raise InputError(f"{drive.name} has no frame in which the camera can see")
    for record in records[math.ceil((1 - HELD_OUT) * len(records)) :]:
        record["split"] = "val"
    (folder / "hazards.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return len(records)
