import pytest

from hats.ros.replay_clock import ReplayClock
from hats.ros.watchdog import Watchdog
from hats.scene.tracks import NANOSECONDS

STEP = 0.025


class Replay:
    def __init__(self):
        self.wall = self.played = 100.0
        self.clock = ReplayClock(lambda: self.wall)
        self.watchdog = Watchdog(0.8, self.clock.now)
        self.run(1, rate=1)
        self.watchdog.feed()

    def run(self, seconds, rate):
        """With no rate, no clock is sent."""
        for _ in range(round(seconds / STEP)):
            self.wall += STEP
            if rate is not None:
                self.played += rate * STEP
                self.clock.observe_clock(round(self.played * NANOSECONDS))
        return self.watchdog.state, self.clock.paused


@pytest.mark.parametrize(("rate", "seconds"), [(None, 0.8), (1, 0.8), (10, 0.8), (0.1, 8.0)])
def test_silence_is_stale_after_the_time_out_which_only_a_slow_replay_stretches(rate, seconds):
    replay = Replay()
    assert replay.run(0.9 * seconds, rate) == ("ok", False)
    assert replay.run(0.2 * seconds, rate) == ("stale", False)


def test_a_pause_holds_the_time_outs_until_its_player_dies():
    replay = Replay()
    assert replay.run(60, rate=0) == ("ok", True)
    assert replay.run(1, rate=None) == ("stale", False)


def test_a_stray_clock_that_stands_still_cannot_hide_a_dead_sensor():
    replay = Replay()
    replay.run(5, rate=0)
    replay.clock.observe_data()
    assert replay.run(1, rate=0) == ("stale", False)


@pytest.mark.parametrize(("gap", "state"), [(0.2, "stale"), (0.5, "ok")])
def test_only_a_quick_camera_is_given_less_time_for_what_its_processing_took(gap, state):
    now = [0.0]
    watchdog = Watchdog(0.8, lambda: now[0], delay=0.2)
    for _ in range(10):
        now[0] += gap
        watchdog.feed()
    now[0] += 0.7
    assert watchdog.state == state
