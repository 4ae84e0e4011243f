"""Publishes a drive's messages at their own pace, with a clock."""

import os
import queue
import select
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool

from hats.datasets.replay import Message
from hats.messages.inputs.topics import STANDARD
from hats.ros import topics
from hats.ros.feed import message_class
from hats.ros.live_topics import await_discovery
from hats.ros.replay_guard import refuse_live_system
from hats.ros.settings import ReplaySettings
from hats.scene.errors import InputError
from hats.scene.tracks import NANOSECONDS

LONGEST_WAIT = 10.0  # s for a node that is up to subscribe; it may have been told to leave that input out
SETTLING = 1.0  # s without a new subscriber, after which all are taken to have come
CLOCK_STEP = 0.04  # s
CATCH_UP = 0.1  # s; a player that is later than this plays on from there, and sends no burst
READ_AHEAD = 16  # messages
STILL_RUNS = 0.3  # s of the clock after a still, which then stands as in a pause until the next
STILL_SHOWN = 2.0  # s for the last one
_READS = {"qxg": STANDARD["tracks"], "panoptic": STANDARD["image"], "fusion": topics.CLOCK}


class Player(Node):
    def __init__(self, settings: ReplaySettings, are_stills: bool) -> None:
        super().__init__(f"player_{os.getpid()}", namespace=topics.NAMESPACE, start_parameter_services=False)
        self._settings, self._are_stills = settings, are_stills
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)
        self._senders: dict[str, Publisher] = {}
        self._wall = self._checked = self._clocked = time.monotonic()
        self._now = self._sent = 0
        self._paused = False
        self._has_keyboard = sys.stdin.isatty() and os.getpgrp() == os.tcgetpgrp(sys.stdin.fileno())
        self.create_service(SetBool, topics.PAUSE_SERVICE, self._on_pause)

    def play(self, read: Callable[[], Iterator[Message]], awaited: Collection[str]) -> None:
        """`read` starts the drive afresh. The nodes in `awaited` miss nothing, however long they take to load."""
        upcoming = _read_ahead(read, self._settings.loop)
        opening: list[Message] = []
        while len(opening) < READ_AHEAD and (message := _taken(upcoming.get())):
            opening.append(message)
        if not opening:
            raise InputError("nothing to play: the drive has no usable frame from where the replay starts")
        self._prepare(opening, awaited)
        self.get_logger().info("playing" + (": Enter pauses and resumes" if self._has_keyboard else ""))
        self._now, self._wall = opening[0].stamp, time.monotonic()
        for message in opening:
            self._send(message)
        while len(opening) == READ_AHEAD and (message := self._next(upcoming)):
            self._send(message)
        # A publisher that has gone resends nothing.
        self._wait_until(self._sent + round((STILL_SHOWN if self._are_stills else 0.1) * NANOSECONDS))
        self._spin_for(0.3)
        self.get_logger().info("the replay is over")

    def _prepare(self, opening: list[Message], awaited: Collection[str]) -> None:
        own = {topics.CLOCK, *(message.topic for message in opening)}
        missing = {f"hats: {name}" for name in awaited}

        def on_report(report: DiagnosticArray) -> None:
            missing.difference_update(status.name for status in report.status)

        reports = self.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, on_report, 10)
        await_discovery(self, self._spin_for)
        self._guard(own)
        self._senders[topics.CLOCK] = self.create_publisher(Clock, topics.CLOCK, 1)
        for message in opening:
            self._sender(message)
        while missing:
            self._spin_for(0.1)
        self.destroy_subscription(reports)
        needed = [self._senders[topic] for node, topic in _READS.items() if node in awaited and topic in own]
        deadline = time.monotonic() + LONGEST_WAIT
        while not all(sender.get_subscription_count() for sender in needed) and time.monotonic() < deadline:
            self._spin_for(0.1)
        counts = None
        while counts != (counts := [sender.get_subscription_count() for sender in self._senders.values()]):
            self._spin_for(SETTLING)
        self._guard(own)

    def _guard(self, own: Collection[str]) -> None:
        if not self._settings.force:
            refuse_live_system(self, own)

    def _sender(self, message: Message) -> Publisher:
        if message.topic not in self._senders:
            is_latched = message.topic in (STANDARD["tf_static"], STANDARD["camera_info"])
            durability = DurabilityPolicy.TRANSIENT_LOCAL if is_latched else DurabilityPolicy.VOLATILE
            qos = QoSProfile(depth=1 if is_latched else 4 if len(message.data) > 2**20 else 50, durability=durability)
            self._senders[message.topic] = self.create_publisher(message_class(message.type_name), message.topic, qos)
        return self._senders[message.topic]

    def _next(self, upcoming: queue.Queue) -> Message | None:
        while True:
            try:
                return _taken(upcoming.get(timeout=CLOCK_STEP))
            except queue.Empty:  # reading is slower than the drive, so the clock waits for it
                self._step(self._sent, 0.0)

    def _send(self, message: Message) -> None:
        if message.stamp < self._sent:  # the loop starts again
            self._wait_until(self._sent + round((STILL_SHOWN if self._are_stills else 0.1) * NANOSECONDS))
            self._now = message.stamp
        self._wait_until(message.stamp)
        self._sent = message.stamp
        self._sender(message).publish(message.data)

    def _wait_until(self, stamp: int) -> None:
        self._step(stamp, 0.0)
        while self._paused or self._now < stamp:
            due = (stamp - self._now) / NANOSECONDS / self._settings.rate
            self._step(stamp, CLOCK_STEP if self._paused else min(due, CLOCK_STEP))

    def _step(self, limit: int, seconds: float) -> None:
        """Waits, and moves the clock on, though not past a message that is still to be sent."""
        if seconds:
            self._executor.spin_once(timeout_sec=seconds)
        wall, speed = time.monotonic(), self._settings.rate * NANOSECONDS
        if not self._paused:
            self._now = min(self._now + round((wall - self._wall) * speed), limit + round(CATCH_UP * speed))
        self._wall = wall
        if wall - self._clocked >= CLOCK_STEP:
            self._clocked = wall
            held = self._sent + round(STILL_RUNS * NANOSECONDS) if self._are_stills and self._sent else limit
            clock = Clock()
            clock.clock.sec, clock.clock.nanosec = divmod(min(self._now, limit, held), NANOSECONDS)
            self._senders[topics.CLOCK].publish(clock)
            self._executor.spin_once(timeout_sec=0)
            if self._has_keyboard and select.select([sys.stdin], [], [], 0)[0] and sys.stdin.readline():
                self._pause(not self._paused)
        if wall - self._checked > 0.2:  # the car may start after the replay
            self._checked = wall
            self._guard(self._senders)

    def _spin_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left)

    def _pause(self, paused: bool) -> None:
        self._paused = paused
        self.get_logger().info("paused" if paused else "playing")

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._pause(request.data)
        response.success = True
        return response


def _read_ahead(read: Callable[[], Iterator[Message]], loop: bool) -> queue.Queue:
    """Decodes in a thread. The queue ends with None, or with the exception that ended the reading."""
    upcoming: queue.Queue = queue.Queue(READ_AHEAD)

    def fill() -> None:
        try:
            again = True
            while again:
                again = False
                for message in read():
                    upcoming.put(message)
                    again = loop
            upcoming.put(None)
        except Exception as error:
            upcoming.put(error)

    threading.Thread(target=fill, daemon=True).start()
    return upcoming


def _taken(item: Message | Exception | None) -> Message | None:
    if isinstance(item, Exception):
        raise item
    return item
