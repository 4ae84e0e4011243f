"""A launched system, and everything that it publishes."""

import time
from collections import deque

from diagnostic_msgs.msg import DiagnosticArray
from hats_bringup import msg
from sensor_msgs.msg import Image
from visualization_msgs.msg import Marker, MarkerArray

from hats.messages.own_camera import graph_from
from hats.messages.own_hazards import hazards_from
from hats.messages.own_tracks import explanation_from, qxg_from
from hats.ros import topics

PATIENCE = 180  # s; a first start compiles and exports, and the machine may be busy


class Rig:
    def __init__(self, launch, watcher, log):
        self.launch, self.watcher, self.node, self._log = launch, watcher, watcher.node, log
        self.hazards, self.explanations, self.graphs, self.frames = (deque(maxlen=5000) for _ in range(4))
        self.overlays = deque(maxlen=3)
        self.view, self.colours, self.statuses, self.paused = {}, set(), {}, False
        self.meanwhile = lambda: None
        subscribe = self.node.create_subscription
        subscribe(msg.Hazards, topics.HAZARDS, self._on_hazards, 100)
        subscribe(msg.Explanation, topics.EXPLANATIONS, lambda m: self.explanations.append(explanation_from(m)), 500)
        subscribe(msg.SceneGraph, topics.SCENE_GRAPH, lambda m: self.graphs.append(graph_from(m)), 100)
        subscribe(msg.Qxg, topics.QXG, lambda m: self.frames.append(qxg_from(m)), 100)
        subscribe(MarkerArray, topics.MARKERS, self._on_markers, 20)
        subscribe(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, 100)

    def watch_overlay(self):
        return self.node.create_subscription(Image, topics.OVERLAY, lambda image: self.overlays.append(image), 1)

    def _on_hazards(self, message):
        self.hazards.append(hazards_from(message))
        self.paused = message.paused

    def _on_markers(self, message):
        """Keeps the view as RViz would."""
        for marker in message.markers:
            if marker.action == Marker.DELETE:
                self.view.pop((marker.ns, marker.id), None)
            else:
                self.view[marker.ns, marker.id] = time.monotonic() + marker.lifetime.sec, marker
                colour = marker.color
                self.colours.add((marker.ns, tuple(round(255 * part) for part in (colour.r, colour.g, colour.b))))

    def _on_diagnostics(self, report):
        self.statuses.update({status.name.removeprefix("hats: "): status for status in report.status})

    def shown(self, namespace):
        now = time.monotonic()
        return [marker for (ns, _), (expiry, marker) in self.view.items() if ns == namespace and expiry > now]

    def text(self, namespace):
        return "\n".join(marker.text for marker in self.shown(namespace))

    def says(self, node):
        return self.statuses[node].message if node in self.statuses else ""

    def fact(self, node, key):
        return (
            {each.key: each.value for each in self.statuses[node].values}.get(key, "") if node in self.statuses else ""
        )

    @property
    def log(self):
        return self._log.read_text()

    def until(self, condition, patience=PATIENCE):
        def is_over():
            self.meanwhile()
            return met.append(condition()) or met[-1] or self.launch.process.poll() is not None

        met = deque(maxlen=1)
        self.watcher.spin(patience, is_over)
        reports = {name: status.message for name, status in self.statuses.items()}
        assert met[-1] or condition(), f"{reports}\n{self.log[-4000:]}"
        return met[-1]

    def next(self, stream, condition=lambda _: True):
        """The first item from now on that meets the condition."""
        stream.clear()
        return self.until(lambda: next(filter(condition, stream), None))

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        while not (future := client.call_async(kind.Request(**fields))).done():
            # A reply is lost if it is sent before the server has discovered the client.
            if self.watcher.spin(5, lambda: self.meanwhile() or future.done()):
                break
        self.node.destroy_client(client)
        return future.result()
