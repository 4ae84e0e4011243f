"""A drive through both branches and fusion, with the same objects that the nodes use and no ROS."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from hats.datasets.drive import Drive
from hats.depth.inverse_depth import InverseDepth
from hats.explain.explanation import Explanation
from hats.fusion.fuser import TOGETHER, Fuser
from hats.fusion.hazards import Hazards
from hats.fusion.settings import FusionSettings
from hats.fusion.surroundings import Surroundings
from hats.hazard.graph import SceneGraph
from hats.panoptic.entities import Panoptic
from hats.qxg.frame import QxgFrame
from hats.scene.camera import Picture
from hats.scene.errors import InputError
from hats.scene.motion import Motion
from hats.scene.parameters import settings_of
from hats.scene.tracks import EGO, NANOSECONDS, Tracks


@dataclass(frozen=True)
class Moment:
    """One frame of a drive: tracks, a picture, or both when they were taken together. What it lacks is None."""

    t: float  # s from the drive's origin
    hazards: Hazards
    frame: QxgFrame | None = None
    explanation: Explanation | None = None  # the ego's, with a light or sign among its causes
    picture: Picture | None = None
    panoptic: Panoptic | None = None
    graph: SceneGraph | None = None


class _Camera:
    def __init__(self, parameters: Mapping[str, Any], known_masks: bool) -> None:
        from hats.hazard.analyser import HazardAnalyser, HazardSettings
        from hats.panoptic.segmenter import Segmenter, SegmenterSettings

        self.segmenter = Segmenter(settings_of(SegmenterSettings, parameters), lazy=known_masks)
        self.analyser = HazardAnalyser(settings_of(HazardSettings, parameters))


class _Tracks:
    def __init__(self, parameters: Mapping[str, Any], drive: Drive) -> None:
        from hats.explain.drives import given_actions
        from hats.explain.explainer import Explainer
        from hats.explain.settings import ExplainerSettings
        from hats.qxg.builder import QxgBuilder
        from hats.qxg.settings import QxgSettings

        self.builder = QxgBuilder(settings_of(QxgSettings, parameters))
        self.explainer = Explainer(settings_of(ExplainerSettings, parameters))
        self.actions = given_actions(drive, EGO)


class Pipeline:
    """`parameters` are those of the nodes, by name. Only the branches that a drive has data for are loaded."""

    def __init__(
        self, parameters: Mapping[str, Any] | None = None, *, known_masks: bool = False, camera: bool = True
    ) -> None:
        """`known_masks` takes a drive's own masks in place of the segmenter's. `camera=False` uses tracks alone."""
        self._parameters, self._known_masks, self._uses_camera = dict(parameters or {}), known_masks, camera
        self._settings = settings_of(FusionSettings, self._parameters)

    def run(self, drive: Drive) -> Iterator[Moment]:
        """Each moment comes from its own frame and earlier ones."""
        sees = drive.has_camera and self._uses_camera
        if not (sees or drive.has_tracks):
            raise InputError(f"{drive.name} has no tracked boxes" + (" and no camera" if self._uses_camera else ""))
        parameters = self._parameters | vars(drive.body)
        camera = _Camera(parameters, self._known_masks) if sees else None
        motion = _Tracks(parameters, drive) if drive.has_tracks else None
        fuser = Fuser(self._settings, drive.body)
        known: Panoptic | None = None
        parts: dict[str, Any] = {}
        stamp = 0

        def moment() -> Moment:
            t, hazards = (stamp - drive.origin) / NANOSECONDS, fuser.hazards()
            return Moment(t, hazards, explanation=fuser.explanation if "frame" in parts else None, **parts)

        for event in drive.events(camera=sees, masks=self._known_masks):
            if isinstance(event, Picture) and self._known_masks and not (known and known.stamp == event.stamp):
                if known is None:
                    raise InputError(f"{event.name or drive.name} has no ground-truth masks")
                logging.getLogger("hats").warning("%s has no ground-truth masks, and is left out", event.name)
                continue
            if isinstance(event, Tracks | Picture):
                part = "frame" if isinstance(event, Tracks) else "picture"
                if parts and (part in parts or abs(event.stamp - stamp) > TOGETHER):
                    yield moment()
                    parts = {}
                stamp = stamp if "frame" in parts else event.stamp
            if isinstance(event, Tracks) and motion:
                frame = parts["frame"] = motion.builder.update(event)
                fuser.observe_frame(frame)
                fuser.observe_explanation(motion.explainer.update(frame, motion.actions.get(event.stamp)))
                if camera and frame.ages[0] > 0:
                    around = Surroundings.of(frame, drive.body)
                    camera.analyser.observe_motion(event.stamp, around.speed, around.yaw_rate)
            elif isinstance(event, InverseDepth) and camera:
                camera.analyser.observe_depth(event)
            elif isinstance(event, Motion) and camera:
                camera.analyser.observe_motion(event.stamp, event.speed, event.yaw_rate)
            elif isinstance(event, Panoptic):
                known = event
            elif isinstance(event, Picture) and camera:
                panoptic = camera.segmenter.segment(event, known)
                parts |= {"picture": event, "panoptic": panoptic, "graph": camera.analyser.analyse(panoptic)}
                fuser.observe_graph(parts["graph"])
        if not parts:
            raise InputError(f"no frame of {drive.name} can be used")
        yield moment()
