"""What is wrong with a running system, from a few seconds of listening to it."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.qos import QoSCompatibility, ReliabilityPolicy, qos_check_compatible

from hats.messages.inputs.boxes import boxes_of
from hats.messages.inputs.camera_assembler import DepthAssembler
from hats.messages.inputs.ego_motion import EgoMotion
from hats.messages.inputs.serialization import decode, stamp_of
from hats.messages.inputs.topics import TYPES
from hats.messages.inputs.tracks_assembler import TracksAssembler
from hats.ros import topics
from hats.ros.feed import matching_qos, message_class
from hats.ros.isolated import Watcher
from hats.ros.live_topics import LiveTopics, await_discovery, published_inputs
from hats.scene.camera import Picture
from hats.scene.errors import InputError
from hats.scene.finding import Finding
from hats.scene.input_settings import DriveSettings
from hats.scene.tracks import NANOSECONDS

ANOTHER_CLOCK = 1.0  # s between two sensors' stamps of the same moment
HEARINGS = 3  # at most; a sensor that turns up during one calls for another
LARGE = 2**19  # bytes; Fast DDS's default shared memory holds no more
_WITHOUT = {
    "tracks": "no tracked boxes, so there are no explanations and no times to collision",
    "image": "no camera images, so lights, signs and kerbs are not seen",
    "camera_info": "no CameraInfo, so the camera_fov parameter is assumed",
    "depth": "no depth, so the camera's distances assume flat ground",
}
_INPUTS_PAGE = "docs/inputs.md says what each input must hold"


class _Sample:
    """Takes the inputs as the nodes would."""

    def __init__(self, settings: DriveSettings) -> None:
        self.faults: dict[str, str] = {}  # text to level
        self.counts: Counter[str] = Counter()
        self.sizes: dict[str, int] = {}
        self.ages: dict[str, float] = {}  # s from a role's stamps to this machine's clock, at the least
        self.picture: Picture | None = None
        self.frames = 0
        self._newest: dict[str, tuple[str, str, Any]] = {}
        self.motion = EgoMotion(settings, self._warn)
        self._tracks = TracksAssembler(settings, self._warn, self.motion)
        self._camera = DepthAssembler(settings, self._warn, self.motion)

    def _warn(self, text: str) -> None:
        self.faults.setdefault(text, "warning")

    def take(self, role: str, topic: str, type_name: str, data: bytes) -> None:
        self.counts[role] += 1
        self.sizes[role], now = len(data), time.time_ns()
        try:
            stamp = 0
            if role in ("tracks", "odom", "image", "depth"):
                stamp = (
                    boxes_of(type_name, data).stamp if role == "tracks" else stamp_of(decode(type_name, data).header)
                )
            if stamp:
                self.ages[role] = min((now - stamp) / NANOSECONDS, self.ages.get(role, float("inf")))
            if role in ("image", "depth"):  # read at the end, when calibration and TF have come
                self._newest[role] = topic, type_name, data
            elif role == "camera_info":
                self._camera.observe(role, type_name, data)
            else:
                self.frames += len(self._tracks.observe(role, type_name, data, now))
        except InputError as error:
            self.faults[f"{topic}: {error}"] = "error"

    def finish(self) -> None:
        for role, (topic, type_name, data) in self._newest.items():
            try:
                if role == "image":
                    self.picture = self._camera.picture(type_name, data, topic)
                else:
                    self._camera.depth(type_name, data, topic)
            except InputError as error:
                self.faults[f"{topic}: {error}"] = "error"


def check_live_system(watcher: Watcher, settings: DriveSettings, seconds: float) -> Iterator[Finding]:
    node = watcher.node
    statuses: dict[str, DiagnosticStatus] = {}

    def on_report(report: DiagnosticArray) -> None:
        statuses.update({each.name: each for each in report.status if each.hardware_id == "hats"})

    node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, on_report, 50)
    await_discovery(node, watcher.spin)
    for _ in range(HEARINGS):
        published, subscribed = published_inputs(node), set(node.subscriptions)
        findings = list(_inputs(watcher, published, settings, seconds))
        for subscription in set(node.subscriptions) - subscribed:
            node.destroy_subscription(subscription)
        if published_inputs(node).keys() <= published.keys():
            break
    if published or statuses:
        yield from (*findings, *_nodes(statuses))
    else:
        yield Finding("warning", "no sensor and no HATS node is running here", "start them, or check ROS_DOMAIN_ID")


def _inputs(watcher: Watcher, published: dict[str, str], settings: DriveSettings, seconds: float) -> Iterator[Finding]:
    node, sample = watcher.node, _Sample(settings)
    chosen = LiveTopics(settings).choose(published)
    chosen.pop("masks", None)
    reliable: dict[str, bool] = {}
    for role, topic in chosen.items():
        if published.get(topic) in TYPES[role]:
            try:
                reliable[role] = _listen(node, sample, role, topic, published[topic])
            except InputError as error:
                yield Finding("error", f"{topic}: {error}")
        elif getattr(settings, f"{role}_topic", ""):
            problem = f"is a {published[topic]}" if topic in published else "has no publisher"
            yield Finding("error", f"{role}_topic {topic} {problem}", "start its node, or name another topic")
    watcher.spin(seconds)
    sample.finish()
    yield from _mismatched_qos(node, [*chosen.values(), topics.HAZARDS, topics.MARKERS, topics.OVERLAY])
    yield from _arrivals(sample, chosen, reliable, seconds)
    yield from _geometry(sample, reliable)
    yield from (Finding(level, text, _INPUTS_PAGE) for text, level in list(sample.faults.items())[:20])


def _listen(node: Any, sample: _Sample, role: str, topic: str, type_name: str) -> bool:
    qos = matching_qos(node.get_publishers_info_by_topic(topic), 100, latched=role in ("tf_static", "camera_info"))
    node.create_subscription(
        message_class(type_name), topic, lambda data: sample.take(role, topic, type_name, data), qos, raw=True
    )
    return qos.reliability == ReliabilityPolicy.RELIABLE


def _mismatched_qos(node: Any, names: list[str]) -> Iterator[Finding]:
    for topic in names:
        for publisher in node.get_publishers_info_by_topic(topic):
            for subscriber in node.get_subscriptions_info_by_topic(topic):
                with suppress(RuntimeError):  # a policy that this DDS does not report
                    verdict, reason = qos_check_compatible(publisher.qos_profile, subscriber.qos_profile)
                    if verdict == QoSCompatibility.ERROR:
                        text = f"{subscriber.node_name} gets nothing from {publisher.node_name} on {topic}"
                        yield Finding("error", f"{text}: {reason.strip('; ')}", "give both the same QoS")


def _arrivals(sample: _Sample, chosen: dict[str, str], reliable: dict[str, bool], seconds: float) -> Iterator[Finding]:
    buffers = "make its publisher reliable, or give it larger DDS buffers (docs/car.md, Large images)"
    for role in reliable:
        topic, count = chosen[role], sample.counts[role]
        lost = role == "image" and count < 0.7 * sample.counts["camera_info"] - 1
        if role in ("image", "depth") and not reliable[role] and (lost or not count):
            yield Finding("error", f"{role}: only {count} messages came on {topic}, which is best effort", buffers)
        elif not count and role != "tf":
            yield Finding(
                "error", f"{role}: {topic} has a publisher, and is silent", "check its node, and any firewall"
            )
        elif role in ("image", "depth") and not reliable[role] and sample.sizes[role] > LARGE:
            yield Finding("warning", f"{role}: {topic} is best effort, and large messages are easily lost", buffers)
        else:
            yield Finding(
                "ok", f"{role}: {topic}" + ("" if role == "tf_static" else f", {count / seconds:.0f} a second")
            )
    for role, consequence in _WITHOUT.items():
        if role not in reliable and ("image" in reliable or role in ("tracks", "image")):
            yield Finding("warning", consequence, f"publish it, or name it with {role}_topic")


def _geometry(sample: _Sample, heard: dict[str, bool]) -> Iterator[Finding]:
    if sample.counts["tracks"] and not sample.frames:
        yield Finding("error", "no frame of boxes could be placed", "publish odometry or TF, on the boxes' clock")
    if sample.picture and "camera_info" in heard and not sample.picture.camera.calibrated:
        text = f"no transform leads from {sample.motion.base} to the camera, so its mounting is assumed"
        yield Finding("warning", text, "publish it on /tf_static, or set camera_x, camera_z and camera_pitch")
    if sample.ages:
        early, late = (pick(sample.ages, key=sample.ages.__getitem__) for pick in (min, max))
        if (apart := sample.ages[late] - sample.ages[early]) > ANOTHER_CLOCK:
            text = f"the stamps of {late} are {apart:.1f} s behind those of {early}: their clocks differ"
            yield Finding(
                "error", text, "synchronise the clocks (PTP or chrony), and give all drivers one use_sim_time"
            )


def _nodes(statuses: dict[str, DiagnosticStatus]) -> Iterator[Finding]:
    if not statuses:
        yield Finding("ok", "the HATS nodes are not running")
    for name in topics.NODES if statuses else ():
        if (status := statuses.get(f"hats: {name}")) is None:
            yield Finding("warning", f"node {name} does not report", "unless its branch is off, read the launch's log")
        else:
            level = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "warning"}.get(status.level, "error")
            yield Finding(level, f"node {name}: {status.message}")
