"""The vocabularies. A name's position is its number in messages and stored models, so only ever append."""

ENTITY_CLASSES = (
    "road", "sidewalk", "building", "wall", "fence", "pole", "traffic light", "traffic sign", "vegetation", "terrain",
    "sky", "person", "rider", "car", "truck", "bus", "train", "motorcycle", "bicycle",
)  # fmt: skip
"""What the camera sees: Cityscapes' 19 classes, by train id."""

GROUND_CLASSES = ("road", "sidewalk", "terrain")
"""The entity classes that lie flat."""

FIRST_THING = ENTITY_CLASSES.index("person")
"""Entity classes from here on are things, which have instances. Those before are stuff."""

TRACK_CLASSES = (
    "car", "truck", "bus", "trailer", "bicycle", "motorcycle", "pedestrian", "barrier", "traffic_cone", "other",
)  # fmt: skip
"""What a tracker reports."""

MECHANISMS = (
    "control", "edge_proximity", "fixed_object_near_edge", "rear_end", "sideswipe", "head_on", "intersection",
    "cross_traffic_conflict",
)  # fmt: skip

SIDES = ("front", "left", "right", "rear")
CAMERA_SIDES = SIDES[:3]

SEVERITIES = ("relevant_but_not_critical", "info", "caution", "imminent")
"""In rising order."""

PROMINENT = SEVERITIES[1:]

ACTIONS = ("stop", "accelerate", "decelerate", "cruise")
STEERINGS = ("straight", "left", "right")
