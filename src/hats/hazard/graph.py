"""The traffic scene graph of one camera frame: each entity's relation to the ego vehicle."""

from dataclasses import dataclass

from hats.scene.camera import Camera


@dataclass(frozen=True)
class Entity:
    """Mechanism, side and severity are None for an irrelevant entity."""

    id: int  # its value in the frame's id map
    label: str  # of ENTITY_CLASSES
    relevance: float  # 0 to 1
    mechanism: str | None
    side: str | None
    severity: str | None
    priority: float  # 0 to 1; ranks a frame's hazards
    distance: float | None  # metres over the ground from the camera to its nearest part
    position: tuple[float, float, float] | None  # metres in base_link, of that part
    box: tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the image
    light: str | None = None  # red, amber or green, for a traffic light that shows one

    @property
    def relevant(self) -> bool:
        return self.severity is not None


@dataclass(frozen=True)
class SceneGraph:
    stamp: int  # nanoseconds
    entities: tuple[Entity, ...]  # all of them, by id
    camera: Camera
    depth_source: str  # of DEPTH_SOURCES
    condition: str = "ok"  # of CONDITIONS
    cut: bool = False  # the picture has nothing to do with the one before
