"""How fast drives and messages are read, beside the usual way to do the same. Writes 2.7 GB of temporary files.

Each reading runs in a process of its own, whose CPU time and peak memory are measured.
"""

import json
import multiprocessing
import resource
import statistics
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np

SAMPLES_A_SCENE, BOXES_A_SAMPLE, SHOTS_A_SAMPLE, FULL_SCENES = 40, 35, 77, 850  # as in nuScenes' trainval


def write_hour(path: Path) -> None:
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        file.write("t,id,class,x,y,z,length,width,height,yaw\n")
        for first in range(0, 36_000, 100):
            frame = "@,ego,car,0.000,0.000,0.760,4.770,1.820,1.520,0.000\n" + "".join(
                f"@,{first + n},car,{x:.3f},{y:.3f},0.800,4.434,1.823,1.600,{yaw / 30:.3f}\n"
                for n, (x, y, yaw) in enumerate(rng.uniform(-90, 90, (99, 3)))
            )
            file.writelines(frame.replace("@", f"{(first + n) / 10:.3f}") for n in range(100))


def write_nuscenes(folder: Path, scenes: int) -> None:
    """Made-up rows with the real tables' fields, numbers and layout. `@@@@` in a token is the scene's number."""

    def token(number: int) -> str:
        return f"@@@@{number:028x}"

    place = {"translation": [411.3039349319818, 1180.8903791765097, 0.0]}
    place["rotation"] = [0.5720320396729045, -0.0016977771610471074, 0.011798001930183783, -0.8201446642457809]
    links, start = {"prev": token(0), "next": token(0)}, 1_532_402_927_647_951
    shots, boxes = range(SAMPLES_A_SCENE * SHOTS_A_SAMPLE), range(SAMPLES_A_SCENE * BOXES_A_SAMPLE)
    file = "sweeps/RADAR_FRONT/n015-2018-07-24-11-22-45+0800__RADAR_FRONT__1532402927664178.pcd"
    tables = {
        "scene": [{"token": token(0), "name": "scene-@@@@", "log_token": token(0)}],
        "log": [{"token": token(0), "location": "boston-seaport"}],
        "category": [{"token": token(0), "name": "vehicle.car"}],
        "instance": [{"token": token(n), "category_token": token(0)} for n in range(76)],
        "sensor": [{"token": token(n), "channel": name} for n, name in enumerate(["LIDAR_TOP", "CAM_FRONT", "RADAR"])],
        "calibrated_sensor": [
            {"token": token(n), "sensor_token": token(n), "camera_intrinsic": [], **place} for n in range(3)
        ],
        "sample": [
            {"token": token(n), "timestamp": start + n * 500_000, "scene_token": token(0)}
            for n in range(SAMPLES_A_SCENE)
        ],
        "ego_pose": [{"token": token(n), "timestamp": start, **place} for n in shots],
        "sample_data": [
            {
                "token": token(n),
                "sample_token": token(n // SHOTS_A_SAMPLE),
                "ego_pose_token": token(n),
                "timestamp": start,
            }
            | {
                "calibrated_sensor_token": token((n % SHOTS_A_SAMPLE >= 10) + (n % SHOTS_A_SAMPLE >= 16)),
                "fileformat": "pcd",
            }
            | {"is_key_frame": n % SHOTS_A_SAMPLE == 0, "height": 0, "width": 0, "filename": file, **links}
            for n in shots
        ],
        "sample_annotation": [
            {
                "token": token(n),
                "sample_token": token(n % SAMPLES_A_SCENE),
                "instance_token": token(n // SAMPLES_A_SCENE),
            }
            | {"visibility_token": "4", "attribute_tokens": [token(0)], "size": [1.8, 4.3, 1.6], **place, **links}
            | {"num_lidar_pts": 5, "num_radar_pts": 0}
            for n in boxes
        ],
    }
    folder.mkdir(parents=True)
    for name, rows in tables.items():
        text = json.dumps(rows, indent=0)[1:-2]
        with (folder / f"{name}.json").open("w") as out:
            out.writelines(("," if n else "[") + text.replace("@@@@", f"{n:04}") for n in range(scenes))
            out.write("\n]")


def our_drive(path: Path, scene: str | None = None) -> int:
    from hats.datasets.opening import open_drive

    return sum(len(tracks.ids) for tracks in open_drive(path, scene).events())


def our_scenes(path: Path) -> int:
    from hats.datasets.opening import drives_in

    return sum(len(tracks.ids) for drive in drives_in(path) for tracks in drive.events())


def pandas_frames(path: Path) -> int:
    import pandas as pd

    table = pd.read_csv(path, dtype={"id": str})
    return sum(len((tuple(rows["id"]), rows.iloc[:, 3:].to_numpy())[0]) for _, rows in table.groupby("t"))


def json_tables(path: Path) -> int:
    """The first thing that nuscenes-devkit does."""
    return sum(map(len, [json.loads(table.read_bytes()) for table in path.glob("*/*.json")]))


def _measured(work: Callable[..., int], *arguments: object) -> tuple[float, float]:
    start = time.process_time()
    assert work(*arguments)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def apart(work: Callable[..., int], *arguments: object) -> tuple[float, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_measured, (work, *arguments))


def row(what: str, ours: tuple[float, float], peer: str = "", theirs: tuple[float, float] | None = None) -> None:
    beside = f"{peer}: {theirs[0]:.1f} s, {theirs[1]:.0f} MB | {theirs[0] / ours[0]:.1f}×" if theirs else " | "
    print(f"| {what} | {ours[0]:.1f} s, {ours[1]:.0f} MB | {beside} |", flush=True)


def detections() -> None:
    from hats.messages.inputs import building
    from hats.messages.inputs.serialization import decode, typestore
    from hats.messages.inputs.topics import DETECTIONS, ODOMETRY
    from hats.messages.inputs.tracks_assembler import TracksAssembler
    from hats.scene.input_settings import TracksInput
    from hats.scene.tracks import Tracks

    head, boxes = building.header(10**18, "map"), np.random.default_rng(0).uniform(1, 50, (161, 7))
    message = building.detections(head, Tracks(0, tuple(map(str, range(161))), np.zeros(161, np.uint8), boxes), False)
    data = bytes(typestore().serialize_cdr(message, DETECTIONS))
    assembler = TracksAssembler(TracksInput(), print)
    assembler.observe("odom", ODOMETRY, building.odometry(head, "base_link", np.eye(4)))

    def milliseconds(work: Callable[[], object]) -> float:
        return 1000 * statistics.median(timeit.repeat(work, timer=time.process_time, repeat=200, number=1))

    ours = milliseconds(lambda: assembler.observe("tracks", DETECTIONS, data)[0])
    theirs = milliseconds(lambda: decode(DETECTIONS, data))
    beside = f"rosbags, decoding alone: {theirs:.2f} ms | {theirs / ours:.1f}×"
    print(f"| `Detection3DArray` bytes to `Tracks`, 160 boxes | {ours:.2f} ms | {beside} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        hour, tenth, full = (Path(scratch) / name for name in ("hour.csv", "tenth", "full"))
        write_hour(hour)
        row("an hour of 10 Hz tracks, 100 boxes a frame", apart(our_drive, hour), "pandas", apart(pandas_frames, hour))
        write_nuscenes(tenth / "v1.0-trainval", FULL_SCENES // 10)
        row(
            "one scene, from a tenth of nuScenes' tables",
            apart(our_drive, tenth, "7"),
            "`json` alone",
            apart(json_tables, tenth),
        )
        write_nuscenes(full / "v1.0-trainval", FULL_SCENES)
        row("one scene, from full-size tables", apart(our_drive, full, "7"))
        row("all 850 scenes, 1.2 million boxes", apart(our_scenes, full))
    detections()


if __name__ == "__main__":
    main()
