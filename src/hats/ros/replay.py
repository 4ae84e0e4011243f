"""The process behind `hats play`."""

import os
from collections.abc import Collection
from functools import partial

from hats.datasets.cityscapes import CityscapesDrive
from hats.datasets.drive import Drive
from hats.datasets.footage import Photos
from hats.datasets.replay import messages_of
from hats.ros.process import running, start_ros
from hats.ros.settings import ReplaySettings
from hats.ros.transport import large_image_environment


def replay(drive: Drive, settings: ReplaySettings, camera: bool, masks: bool | None, awaited: Collection[str]) -> None:
    os.environ.update(large_image_environment(os.environ))
    start_ros([])
    from hats.ros.player import Player

    player = Player(settings, are_stills=isinstance(drive, Photos | CityscapesDrive))
    with running(player):
        player.play(partial(messages_of, drive, camera=camera, masks=masks, start=settings.start), awaited)
