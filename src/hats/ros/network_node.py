"""A node that runs networks, and says on which back end."""

from hats.ros.sensor_node import SensorNode
from hats.runtime.graph import Runner
from hats.runtime.staged import settle, trouble_of
from hats.scene.errors import InputError


class NetworkNode(SensorNode):
    runners: tuple[Runner, ...] = ()

    def _state_backend(self) -> None:
        descriptions = dict.fromkeys(runner.description for runner in self.runners)
        self.health.state("backend", "; ".join(descriptions) or "known masks")

    def tick(self) -> None:
        super().tick()
        self._state_backend()
        self.health.standing = tuple({runner.description for runner in self.runners if trouble_of(runner)})

    def finish_building(self) -> None:
        for runner in self.runners:
            if trouble := settle(runner):
                raise InputError(trouble)
        self._state_backend()
