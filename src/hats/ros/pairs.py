"""Pairs two topics' messages by their exact stamps, also after time has jumped back."""

from collections.abc import Callable
from typing import Any

from message_filters import SimpleFilter, TimeSynchronizer

from hats.messages.own_fields import stamp_of


class Pairs:
    def __init__(self, callback: Callable[[Any, Any], None], kept: int) -> None:
        self._callback = callback
        self._sources = SimpleFilter(), SimpleFilter()
        self._synchronizer = TimeSynchronizer(self._sources, kept)
        self._paired: list[tuple[Any, Any]] = []
        self._synchronizer.registerCallback(lambda *pair: self._paired.append(pair))

    def add(self, side: int, message: Any) -> None:
        # A full queue evicts its lowest stamp, which after a jump back would be each new message.
        queue = self._synchronizer.queues[side]
        if queue and stamp_of(message) < max(queue):
            queue.clear()
        self._sources[side].signalMessage(message)
        while self._paired:  # outside the synchronizer, whose lock an exception would leave held
            self._callback(*self._paired.pop())
