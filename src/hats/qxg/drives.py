"""A drive's boxes alone."""

from collections.abc import Iterator

from hats.datasets.drive import Drive
from hats.scene.errors import InputError
from hats.scene.tracks import Tracks


def tracks_of(drive: Drive) -> Iterator[Tracks]:
    found = False
    for event in drive.events(camera=False) if drive.has_tracks else ():
        if isinstance(event, Tracks):
            found = True
            yield event
    if not found:
        raise InputError(f"{drive.name} has no tracked boxes; for its pictures, use `hats hazards`")
