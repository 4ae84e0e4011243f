"""Made-up CISS tables, small enough to work out by hand or large enough to learn from."""

import numpy as np
import pandas as pd

VEHICLE = {
    "LIGHTCOND": 1, "WEATHER": 1, "RELTOJUNCT": 0, "SURFCOND": 1, "SURFTYPE": 2, "ALIGNMENT": 1, "VEHCLASS": 3,
    "DAMPLANE": "F", "CRASHCAT": 3, "DAMSEV": 2, "CRASHCONF": "G", "VAIS": 0, "PREMOVE": 1, "ROLLINITYP": 0,
    "TRAFDEV": 0, "CRITEVENT": 10, "CRITCAT": 2,
}  # fmt: skip


class Year:
    def __init__(self, year=2021):
        self.year, self.rows = year, {"CRASH": [], "GV": [], "EVENT": [], "OCC": []}

    def crash(self, manner, injury, weight, vehicles, events, time="17:30"):
        """`vehicles` are changes to VEHICLE, and each has a driver. `events` are (VEHNUM, OBJCONT)."""
        case = {"CASEID": len(self.rows["CRASH"]) + 1}
        self.rows["CRASH"].append(
            case
            | {"CRASHYEAR": self.year, "CRASHMONTH": 6, "DAYOFWEEK": 2, "CRASHTIME": time, "EVENTS": len(events)}
            | {"VEHICLES": len(vehicles), "CAIS": injury, "MANCOLL": manner, "CASEWGT": weight}
            | {"SUMMARY": 'V1’s driver said "no", and;\nthen stopped'}
        )
        for number, changes in enumerate(vehicles, 1):
            vehicle = case | {"VEHNO": number}
            self.rows["GV"].append(vehicle | VEHICLE | {"VAIS": injury} | changes)
            self.rows["OCC"].append(vehicle | {"OCCNO": 1, "ROLE": 1, "MAIS": injury, "TREATMENT": 3 * (injury > 1)})
        for number, (vehicle, struck) in enumerate(events, 1):
            self.rows["EVENT"].append(case | {"EVENTNO": number, "VEHNUM": vehicle, "OBJCONT": struck, "GAD1": "F"})
        return self

    def write(self, folder, **changes):
        """`changes` are functions from a table's frame to the one to write, by table."""
        folder.mkdir(parents=True, exist_ok=True)
        for table, rows in self.rows.items():
            frame = changes.get(table, lambda same: same)(pd.DataFrame(rows))
            frame.to_csv(folder / f"{table}.csv", index=False, encoding="cp1252")
        return folder


def six_crashes(year=2021):
    """Four head-on, whose serious share is 100.5 of 402 by weight; one at a deer, then a tree; one with a walker."""
    oncoming, pair = {"CRITCAT": 4, "CRITEVENT": 62}, [(1, 2)]
    dark = {"LIGHTCOND": 3}
    alone = {"CRASHCAT": 1, "CRASHCONF": "C"}
    return (
        Year(year)
        .crash(2, 3, 100.5, [dark, oncoming | dark | {"VEHCLASS": 68}], pair)
        .crash(2, 0, 301.5, [{}, oncoming], pair)
        .crash(2, 9, 49, [{}, oncoming], pair, time="99:99")
        .crash(2, 99, 49, [{"WEATHER": 99}, oncoming | {"WEATHER": 99}], pair)
        .crash(0, 1, 10, [alone | {"CRITCAT": 6, "CRITEVENT": 87}], [(1, 42), (1, 76), (1, 31), (1, 42)])
        .crash(0, 0, 10, [alone | {"CRITCAT": 5, "CRITEVENT": 80}], [(1, 72)])
    )


def many_crashes(year=2021, count=150):
    """Rain wets the road, a vehicle's injury is its crash's, and curves injure. The class is pure chance."""
    random, made = np.random.default_rng(year), Year(year)
    for _ in range(count):
        rain, curve = random.integers(1, 3, 2).tolist()
        injury = int(random.choice([3, 4] if curve == 2 else [0, 1]))
        scene = {"WEATHER": rain, "SURFCOND": rain, "ALIGNMENT": curve}
        vehicles = [scene | {"VEHCLASS": int(random.choice([1, 2, 3, 4, 14, 15, 30, 31]))} for _ in range(2)]
        made.crash(2, injury, 10, vehicles, [(1, 2)])
    return made
