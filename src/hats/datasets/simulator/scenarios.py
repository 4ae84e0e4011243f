"""The scenarios. Each takes a random generator and the ego's cruising speed, and gives a script."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from hats.datasets.simulator.drive import SimulatedDrive
from hats.datasets.simulator.script import LANE, Actor, Answer, Motion, Script, Street, lane_change, left_turn, straight
from hats.scene.errors import InputError

RED, BLUE, WHITE, YELLOW, GREEN = (190, 45, 40), (45, 85, 160), (228, 228, 224), (240, 195, 50), (50, 125, 95)
PAINTS = (WHITE, (60, 64, 72), (150, 156, 164), (110, 130, 150), (120, 60, 55), (190, 180, 155))
LEFTWARDS = math.pi / 2
CROSSING = "cross_traffic_conflict"


def crossing(rng: Generator, speed: float) -> Script:
    """A stop for a pedestrian at a zebra crossing, with a fast car behind (the QXG paper's Figure 4)."""
    brakes, walk = rng.uniform(2.5, 3.0), rng.uniform(1.25, 1.5)
    stands = brakes + speed / 3.0
    leaves = stands + 3.0
    ego = Motion(straight(0, 0), [(brakes, speed), (stands, 0), (leaves, 0), (leaves + speed / 2, speed)])
    stop = ego.pose(stands)[0]
    zebra = stop + 7.0
    sets_off = max(stands - 4.5, 0.0)
    walker = Motion(
        straight(zebra, -1.0 - walk * (stands - 1.2 - sets_off), LEFTWARDS), [(sets_off, 0), (sets_off + 0.01, walk)]
    )
    chase = [
        (stands + 0.8 - (speed + 4) / 4, speed + 4),
        (stands + 0.8, 0),
        (leaves + 1, 0),
        (leaves + 1 + speed / 2, speed),
    ]
    follower = Motion(straight(stop - 6.5 - Motion(straight(0, 0), chase).travelled(leaves), 0), chase)
    approach = [(stands - 2, 7.0), (stands + 1, 0), (leaves + 2, 0), (leaves + 6, 7.0)]
    oncoming = Motion(straight(zebra + 7 + 7 * (stands - 0.5), LANE, math.pi), approach)
    actors = (
        Actor("17", "pedestrian", walker, YELLOW),
        Actor("4", "car", follower, RED),
        Actor("8", "car", oncoming, BLUE),
    )
    answers = (
        Answer(brakes, stands + 1, "17", CROSSING, "imminent"),
        Answer(brakes, stands + 1, "4", "rear_end", "caution", is_cause=False, may_be_imminent=True),
    )
    return Script(leaves + 2, Street(zebra=zebra), ego, actors, answers)


def child(rng: Generator, speed: float) -> Script:
    """A child runs towards the lane and is caught at the kerb, while a car overtakes (the QXG paper's Figure 5)."""
    script = _child_runs(rng, Script(0, Street(), Motion(straight(0, 0), [(0, speed)])), rng.uniform(2.5, 3.0), speed)
    overtaker = Motion(lane_change(-22 - speed, 0, -20, 3 * speed - 20, LANE), [(0, speed + 3)])
    return replace(script, actors=(*script.actors, Actor("4", "car", overtaker, RED)))


def _child_runs(rng: Generator, before: Script, runs: float, speed: float) -> Script:
    """Adds the child and its parent to a script whose ego is cruising by the time that the child runs."""
    brakes = runs + rng.uniform(0.5, 0.7)
    stands = brakes + speed / 4.5
    ego = before.ego.then([(brakes, speed), (stands, 0)])
    x = ego.pose(stands)[0] + 6.5
    dash = [(runs, 0), (runs + 0.3, 2.0), (runs + 1.5, 2.0), (runs + 1.9, 0)]
    chase = [(runs + 0.5, 0), (runs + 0.9, 2.3), (runs + 1.6, 2.3), (runs + 2.0, 0)]
    actors = (
        Actor("21", "pedestrian", Motion(straight(x, -4.85, LEFTWARDS), dash), RED, scale=0.68),
        Actor("22", "pedestrian", Motion(straight(x + 0.5, -5.1, LEFTWARDS), chase), GREEN),
    )
    answers = (
        Answer(runs, stands, "21", CROSSING, "imminent"),
        Answer(runs, stands, "22", CROSSING, "caution", is_cause=False, may_be_imminent=True),
    )
    return Script(stands + 2, before.street, ego, before.actors + actors, before.answers + answers)


def demo(rng: Generator, speed: float) -> Script:
    """`crossing`, and further down the street the child of `child`."""
    first = crossing(rng, speed)
    script = _child_runs(rng, first, first.duration + speed / 2 + 0.5, speed)
    brakes = script.duration - 2 - speed / 4.5 + 0.6
    pedestrian, follower, *others = script.actors
    follower = replace(follower, motion=follower.motion.then([(brakes, speed), (brakes + speed / 4.5, 0)]))
    return replace(script, actors=(pedestrian, follower, *others))


def cut_in(rng: Generator, speed: float) -> Script:
    """A slower car moves over from the next lane, close in front."""
    moves, slower, gap = rng.uniform(2.0, 2.5), 0.55 * speed, 0.45 * speed
    brakes = moves + 1.9
    start = 4.25 + gap * (brakes + 1.1) + 0.5
    car = Motion(lane_change(start, LANE, start + slower * moves, start + slower * (moves + 2.5), 0), [(0, slower)])
    ego = Motion(straight(0, 0), [(brakes, speed), (brakes + 1.4, 0.85 * slower)])
    answer = Answer(moves, brakes + 1.4, "5", "sideswipe", "imminent")
    return Script(brakes + 4, Street(), ego, (Actor("5", "car", car, BLUE),), (answer,))


def lead_brakes(rng: Generator, speed: float) -> Script:
    """The car in front brakes hard, to a stop."""
    brakes, reaction, takes = rng.uniform(2.5, 3.0), rng.uniform(1.1, 1.25), speed / 6.5
    lead = Motion(straight(4.25 + 1.5 + reaction * speed, 0), [(brakes, speed), (brakes + takes, 0)])
    ego = Motion(straight(0, 0), [(brakes + reaction, speed), (brakes + reaction + takes, 0)])
    answer = Answer(brakes, brakes + reaction + takes, "3", "rear_end", "imminent")
    return Script(answer.end + 2, Street(), ego, (Actor("3", "car", lead, RED),), (answer,))


def left_turn_across_traffic(rng: Generator, speed: float) -> Script:
    """The ego begins a left turn as a car comes the other way, and stops just short of its lane."""
    turns, radius = rng.uniform(5.5, 6.0), 8.0
    speeds = [(0.5, speed), (turns - 1, 3), (turns + 0.8, 3), (turns + 1.3, 0), (turns + 3.5, 0), (turns + 5.5, 4)]
    begin = Motion(straight(0, 0), speeds).travelled(turns)
    car = Motion(straight(begin + 8.5 + speed * (turns + 1.9), LANE, math.pi), [(0, speed)])
    answer = Answer(turns, turns + 2.5, "6", "intersection", "imminent")
    ego = Motion(left_turn(0, begin, radius), speeds)
    return Script(
        turns + 6, Street(junction=begin + radius - LANE / 2), ego, (Actor("6", "car", car, BLUE),), (answer,)
    )


def turn_across(rng: Generator, speed: float) -> Script:
    """An oncoming car turns left across the ego's lane, into a side street."""
    brakes = rng.uniform(3.5, 4.0)
    ego = Motion(straight(0, 0), [(brakes, speed), (brakes + speed / 6, 0), (brakes + 3.5, 0), (brakes + 7.5, speed)])
    meets = brakes + 1.0 + 1.5 / speed + speed / 40  # when the ego, had it not braked, would have hit the car
    x, radius, turning = speed * meets + 4.5, 7.0, 4.5
    lead_in = turning * meets - radius * math.acos(1 - LANE / radius)
    route = [(x + 0.866 * radius - along, LANE - across) for along, across in left_turn(-lead_in, 0, radius)]
    answer = Answer(brakes - 1.5, brakes + speed / 6, "6", "intersection", "imminent")
    car = Actor("6", "car", Motion(route, [(0, turning)]), GREEN)
    return Script(brakes + 5, Street(junction=x + 0.8), ego, (car,), (answer,))


def hidden_pedestrian(rng: Generator, speed: float) -> Script:
    """A pedestrian steps out from behind a parked van."""
    appears, walk = rng.uniform(2.5, 3.0), rng.uniform(1.3, 1.7)
    brakes = appears + 0.9
    stands = brakes + speed / 6
    ego = Motion(straight(0, 0), [(brakes, speed), (stands, 0)])
    x = ego.pose(stands)[0] + 4.5
    walker = Motion(straight(x, -2.4 - walk, LEFTWARDS), [(appears - 1, 0), (appears - 0.99, walk)])
    actors = (
        Actor("17", "pedestrian", walker, BLUE, tracked_from=appears),
        Actor("9", "truck", Motion(straight(x - 3.6, -3.0), [(0, 0)]), WHITE),
    )
    answer = Answer(appears, stands, "17", CROSSING, "imminent")
    return Script(stands + 2, Street(right_kerb=-4.2), ego, actors, (answer,))


def cyclist(rng: Generator, speed: float) -> Script:
    """The ego passes a cyclist, with about a metre to spare."""
    pace, passes = rng.uniform(3.0, 4.0), rng.uniform(4.0, 5.0)
    rider = Motion(straight((speed - pace) * passes, -rng.uniform(2.05, 2.25)), [(0, pace)])
    answer = Answer(passes - 2, passes + 1, "12", "sideswipe", "caution", is_cause=False)
    ego = Motion(straight(0, 0), [(0, speed)])
    return Script(passes + 3, Street(right_kerb=-3.0), ego, (Actor("12", "bicycle", rider, YELLOW),), (answer,))


def red_light(rng: Generator, speed: float) -> Script:
    """A stop at a red light, with no road user to explain it."""
    brakes = rng.uniform(2.0, 2.5)
    stands = brakes + speed / 2.2
    ego = Motion(straight(0, 0), [(brakes, speed), (stands, 0), (stands + 3.5, 0), (stands + 7.5, speed)])
    light = ego.pose(stands)[0] + 11.0
    street = Street(junction=light + 7, light=light, red=(0, stands + 2.8))
    return Script(stands + 5, street, ego, (), (Answer(brakes, stands + 2.8, None, "control", "caution"),))


def red_light_run(rng: Generator, speed: float) -> Script:
    """The ego drives through a red light."""
    passes = rng.uniform(4.5, 5.0)
    street = Street(junction=speed * passes + 7, light=speed * passes, red=(0, 60))
    answer = Answer(passes - 3.5, passes, None, "control", "imminent", is_cause=False)
    return Script(passes + 2, street, Motion(straight(0, 0), [(0, speed)]), (), (answer,))


def empty_road(rng: Generator, speed: float) -> Script:
    """Nothing but parked cars across the street."""
    return Script(rng.uniform(6.0, 7.0), Street(), Motion(straight(0, 0), [(0, speed)]))


SCENARIOS: dict[str, Callable[[Generator, float], Script]] = {
    "demo": demo,
    "crossing": crossing,
    "child": child,
    "cut-in": cut_in,
    "lead-brakes": lead_brakes,
    "left-turn": left_turn_across_traffic,
    "turn-across": turn_across,
    "hidden-pedestrian": hidden_pedestrian,
    "cyclist": cyclist,
    "red-light": red_light,
    "red-light-run": red_light_run,
    "empty-road": empty_road,
}


def _parked_cars(rng: Generator, script: Script) -> tuple[Actor, ...]:
    street = script.street
    kept_clear = [x for x in (street.zebra, street.junction) if x is not None]
    bays = np.arange(-10, script.ego.pose(script.duration)[0] + 70, 6.2)
    taken = [x for x in bays if rng.random() < 0.45 and all(abs(x - clear) > 10 for clear in kept_clear)]
    return tuple(
        Actor(
            str(30 + n), "car", Motion(straight(x, street.left_kerb - 1.1, math.pi), [(0, 0)]), PAINTS[n % len(PAINTS)]
        )
        for n, x in enumerate(taken)
    )


def simulate(
    name: str,
    seed: int = 0,
    *,
    speed: float | None = None,
    noise: float = 0.0,
    rate: float = 10.0,
    left_hand: bool = False,
) -> SimulatedDrive:
    """A scenario as a drive, the same for the same arguments.

    `speed` is the ego's cruising speed in m/s, from 6 to 14. `noise` is the tracker's error on each axis, in metres.
    `rate` is the tracker's, in Hz. `left_hand` mirrors the world.
    """
    if name not in SCENARIOS:
        raise InputError(f"no scenario is called {name!r}; choose from {', '.join(SCENARIOS)}")
    rng = np.random.default_rng(seed)
    usual = rng.uniform(7.0, 10.5)
    script = SCENARIOS[name](rng, usual if speed is None else speed)
    script = replace(script, actors=script.actors + _parked_cars(rng, script))
    return SimulatedDrive(name, script, seed, noise, rate, left_hand)
