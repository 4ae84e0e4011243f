"""A node that runs a network, and says on which back end."""

from hats.ros.sensor_node import SensorNode
from hats.runtime.graph import Runner
from hats.runtime.staged import settle, trouble_of
from hats.scene.errors import InputError


class NetworkNode(SensorNode):
    runner: Runner | None = None

    def tick(self) -> None:
        super().tick()
        self.health.state("backend", self.runner.description if self.runner else "known masks")
        self.health.standing = (self.runner.description,) if self.runner and trouble_of(self.runner) else ()

    def finish_building(self) -> None:
        if self.runner:
            if trouble := settle(self.runner):
                raise InputError(trouble)
            self.health.state("backend", self.runner.description)
