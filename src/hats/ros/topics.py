"""The names that the nodes meet on. This module imports no ROS."""

NAMESPACE = "hats"
CAMERA_NODES = ("panoptic", "disparity", "scene_graph")
TRACKS_NODES = ("qxg", "explainer")
NODES = (*CAMERA_NODES, *TRACKS_NODES, "fusion", "display")

PANOPTIC = "/hats/panoptic"
DEPTH = "/hats/depth"
SCENE_GRAPH = "/hats/scene_graph"
QXG = "/hats/qxg"
EXPLANATIONS = "/hats/explanations"
HAZARDS = "/hats/hazards"
MARKERS = "/hats/markers"
OVERLAY = "/hats/overlay"
ACTION = "/hats/action"
DIAGNOSTICS = "/diagnostics"
CLOCK = "/clock"

EXPLAIN_SERVICE = "/hats/explain"
PAUSE_SERVICE = "/hats/pause"
