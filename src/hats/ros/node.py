"""What all seven nodes share: declared parameters, callbacks that outlive bad input, and diagnostics."""

import time
import traceback
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher

from hats.fusion.settings import FusionSettings
from hats.ros import topics
from hats.ros.health import Health
from hats.ros.process import interrupted
from hats.ros.settings import NodeSettings
from hats.ros.watchdog import Watchdog
from hats.scene.errors import InputError
from hats.scene.parameters import S, settings_of
from hats.scene.settings import Settings

TICK = 0.1  # s
REPORT_EVERY = 1.0  # s, and at once when something changes


class HatsNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name, namespace=topics.NAMESPACE)
        self.health = Health(name, self.get_logger())
        self.build_only = self.settings(NodeSettings).build_only
        self.timeout = self.settings(FusionSettings).input_timeout
        self._diagnostics = self.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        self._reported: tuple[float, list] = -REPORT_EVERY, []
        self._began = time.perf_counter()
        # Under use_sim_time an ordinary timer would stop with /clock, just when a time-out is due.
        self.create_timer(TICK, self.guarded(self._tick), clock=Clock(clock_type=ClockType.STEADY_TIME))

    def settings(self, kind: type[S]) -> S:
        """Declares a group's parameters. They take any type that can mean the value, and are then read-only."""
        fresh = [field.name for field in fields(kind) if not self.has_parameter(field.name)]
        for name in fresh:
            self.declare_parameter(name, None, ParameterDescriptor(dynamic_typing=True))
        given = {field.name: self.get_parameter(field.name).value for field in fields(kind)}
        settings = settings_of(kind, {name: value for name, value in given.items() if value is not None})
        self._freeze(settings, fresh)
        return settings

    def _freeze(self, settings: Settings, names: list[str]) -> None:
        for field in fields(settings):
            if field.name in names:
                value, about = getattr(settings, field.name), field.metadata
                description = f"{about['meaning']} [{about['unit']}]" if about["unit"] else about["meaning"]
                self.undeclare_parameter(field.name)
                self.declare_parameter(
                    field.name,
                    (list(value) or [""]) if isinstance(value, tuple) else value,
                    ParameterDescriptor(description=description, read_only=True),
                    ignore_override=True,
                )

    def guarded(self, callback: Callable[..., None], watchdog: Watchdog | None = None) -> Callable[..., None]:
        """One message's fault is reported, and the node goes on with the next."""

        def call(*arguments: Any) -> None:
            self._began = time.perf_counter()
            try:
                callback(*arguments)
            except InputError as error:
                self.health.error(str(error))
            except Exception as error:
                if interrupted.is_set():
                    raise
                self.health.error(f"internal error: {error!r}", traceback.format_exc())
            if watchdog:
                watchdog.feed()  # afterwards, so that the node's own work does not count as silence

        return call

    def watch(self, name: str) -> Watchdog:
        return self.health.inputs.setdefault(name, Watchdog(self.timeout))

    def listen(self, kind: type, topic: str, callback: Callable[[Any], None], depth: int, name: str = "") -> Any:
        """Subscribes to one of our own topics. With a name, its silence is a fault."""
        guarded = self.guarded(callback, self.watch(name) if name else None)
        return self.create_subscription(kind, topic, lambda message: guarded(message), depth)

    def send(self, publisher: Publisher, message: Any) -> None:
        """Publishes a result, and notes how long it took."""
        publisher.publish(message)
        self.health.worked(time.perf_counter() - self._began)

    def finish_building(self) -> None:
        """With build_only, waits for whatever the node builds in the background."""

    def tick(self) -> None:
        """Runs ten times a second, whatever comes in."""

    def _tick(self) -> None:
        self.guarded(self.tick)()
        now, problems = time.monotonic(), self.health.problems()
        if problems != self._reported[1] or now - self._reported[0] >= REPORT_EVERY:
            self._reported = now, problems
            report = DiagnosticArray(status=[self.health.status()])
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)
