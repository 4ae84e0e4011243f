import importlib.util
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="session")
def launched(tmp_path_factory):
    """Starts the real launch file on a domain of its own, and gives a `Rig`."""
    if importlib.util.find_spec("hats_bringup") is None:
        pytest.skip("needs ROS and the built package: use scripts/test")
    from ros.rig import Rig

    from hats.ros.isolated import isolated_launch

    @contextmanager
    def launch(*arguments):
        log = tmp_path_factory.mktemp("launch") / "launch.log"
        with log.open("w") as output, isolated_launch("rviz:=false", *arguments, output=output) as (process, watcher):
            yield Rig(process, watcher, log)

    return launch
