"""nuScenes tables: written from a simulated drive, and read as plain rows."""

import hashlib
import json
from collections import defaultdict
from types import SimpleNamespace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from hats.datasets.simulator.scenarios import simulate
from hats.scene.classes import TRACK_CLASSES

START = 1_533_151_603_547_590  # microseconds
INTRINSIC = [[126.6, 0, 81.6], [0, 126.6, 49.1], [0, 0, 1]]
CLASSES = {  # a category's class, its Autoware label and its colour in the devkit
    "vehicle.car": ("car", 1, (255, 158, 0)),
    "vehicle.truck": ("truck", 2, (255, 99, 71)),
    "vehicle.bus.rigid": ("bus", 3, (255, 69, 0)),
    "vehicle.bus.bendy": ("bus", 3, (255, 127, 80)),
    "vehicle.trailer": ("trailer", 4, (255, 140, 0)),
    "vehicle.motorcycle": ("motorcycle", 5, (255, 61, 99)),
    "vehicle.bicycle": ("bicycle", 6, (220, 20, 60)),
    "vehicle.construction": ("other", 0, (233, 150, 70)),
    "human.pedestrian.adult": ("pedestrian", 7, (0, 0, 230)),
    "human.pedestrian.child": ("pedestrian", 7, (135, 206, 235)),
    "human.pedestrian.personal_mobility": ("pedestrian", 7, (219, 112, 147)),
    "human.pedestrian.police_officer": ("pedestrian", 7, (0, 0, 128)),
    "human.pedestrian.construction_worker": ("pedestrian", 7, (100, 149, 237)),
    "movable_object.barrier": ("barrier", 0, (112, 128, 144)),
    "movable_object.trafficcone": ("traffic_cone", 0, (47, 79, 79)),
    "movable_object.pushable_pullable": ("other", 0, (105, 105, 105)),
    "movable_object.debris": ("other", 0, (210, 105, 30)),
    "static_object.bicycle_rack": ("other", 0, (188, 143, 143)),
}


def token(*words):
    return hashlib.sha256(repr(words).encode()).hexdigest()[:32]


def _placed(position, rotation):
    return {"translation": list(map(float, position)), "rotation": np.roll(rotation.as_quat(), 1).tolist()}


def write_download(root, version="v1.0-mini", name="scene-0001"):
    """The crossing scenario on a slope, far from the origin, with key frames, one sweep each and a lidar."""
    tilt, away = Rotation.from_euler("ZY", [2.0, 0.03]), np.array([600.0, 1600.0, 0.0])
    tables = defaultdict(list)
    tables["scene"] = [{"token": name, "name": name, "log_token": "log"}]
    tables["log"] = [{"token": "log", "location": "boston-seaport"}]
    tables["category"] = [{"token": category, "name": category} for category in CLASSES]
    for channel, position, quaternion, intrinsic in [
        ("CAM_FRONT", [1.7, 0, 1.5], [0.5, -0.5, 0.5, -0.5], INTRINSIC),
        ("CAM_BACK", [0, 0, 1.5], [0.5, -0.5, -0.5, 0.5], INTRINSIC),
        ("LIDAR_TOP", [0.9, 0, 1.8], [0.5**0.5, 0, 0, -(0.5**0.5)], []),
    ]:
        tables["sensor"].append({"token": channel, "channel": channel})
        row = {"token": channel, "sensor_token": channel, "translation": position, "rotation": quaternion}
        tables["calibrated_sensor"].append(row | {"camera_intrinsic": intrinsic})
    wall = np.array([(x, 10.8, z, 0, 0) for x in np.linspace(-4, 4, 20) for z in np.linspace(-1, 2, 10)], "<f4")
    instances, drive = {}, simulate("crossing", rate=2.0)
    for number, tracks in enumerate(drive.events(camera=False)):
        time, sample = START + (tracks.stamp - drive.origin) // 1000, token(name, number)
        tables["sample"].append({"token": sample, "timestamp": time, "scene_token": name})
        x, y, *_, yaw = tracks.boxes[0]
        axle = (x - 1.3 * np.cos(yaw), y - 1.3 * np.sin(yaw), 0)
        tables["ego_pose"].append(
            {"token": sample, **_placed(tilt.apply(axle) + away, tilt * Rotation.from_euler("z", yaw))}
        )
        for channel, offset, key in [
            ("LIDAR_TOP", 0, True),
            ("CAM_FRONT", -35_000, True),
            ("CAM_BACK", -9, True),
            ("CAM_FRONT", 215_000, False),
        ]:
            file = (
                f"{'samples' if key else 'sweeps'}/{channel}/{time + offset}.{'jpg' if 'CAM' in channel else 'pcd.bin'}"
            )
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            picture = np.full((90, 160, 3), (20, 90, 200) if channel == "CAM_FRONT" else 0, np.uint8)
            (root / file).write_bytes(cv2.imencode(".jpg", picture)[1] if "CAM" in channel else wall.tobytes())
            row = {
                "sample_token": sample,
                "ego_pose_token": sample,
                "calibrated_sensor_token": channel,
                "filename": file,
            }
            tables["sample_data"].append(
                row | {"timestamp": time + offset, "is_key_frame": key, "width": 160, "height": 90}
            )
        for track, label, box in list(zip(tracks.ids, tracks.classes, tracks.boxes, strict=True))[1:]:
            instances[token(track)] = next(key for key, value in CLASSES.items() if value[0] == TRACK_CLASSES[label])
            row = {"sample_token": sample, "instance_token": token(track), "size": box[[4, 3, 5]].tolist()}
            tables["sample_annotation"].append(
                row | _placed(tilt.apply(box[:3]) + away, tilt * Rotation.from_euler("z", box[6]))
            )
    tables["instance"] = [{"token": key, "category_token": category} for key, category in instances.items()]
    (root / version).mkdir()
    for table, rows in tables.items():
        (root / version / f"{table}.json").write_text(json.dumps(rows, indent=0))
    return root


def key_frames(root, name):
    """Each has a stamp, the ego's pose, its boxes and its sensors' files. Quaternions are x, y, z, w."""

    def table(table_name):
        return json.loads(next(root.glob(f"*/{table_name}.json")).read_text())

    def placed(row, **more):
        return SimpleNamespace(position=row["translation"], quaternion=np.roll(row["rotation"], -1), **more)

    poses, mounts, sensors, categories, instances = (
        {row["token"]: row for row in table(each)}
        for each in ("ego_pose", "calibrated_sensor", "sensor", "category", "instance")
    )
    scene = next(row["token"] for row in table("scene") if row["name"] == name)
    frames = {
        row["token"]: SimpleNamespace(stamp=row["timestamp"] * 1000, boxes=[], sensors={})
        for row in table("sample")
        if row["scene_token"] == scene
    }
    for row in table("sample_data"):
        if row["sample_token"] in frames and row["is_key_frame"]:
            frame, mount = frames[row["sample_token"]], mounts[row["calibrated_sensor_token"]]
            channel = sensors[mount["sensor_token"]]["channel"]
            if channel == "LIDAR_TOP":
                frame.ego = placed(poses[row["ego_pose_token"]])
            if (file := root / row["filename"]).exists():
                size = row["width"], row["height"]
                frame.sensors[channel] = placed(
                    mount, stamp=row["timestamp"] * 1000, file=file, k=mount["camera_intrinsic"], size=size
                )
    for row in table("sample_annotation"):
        if row["sample_token"] in frames:
            category = categories[instances[row["instance_token"]]["category_token"]]["name"]
            size = [row["size"][axis] for axis in (1, 0, 2)]
            frames[row["sample_token"]].boxes.append(
                placed(row, token=row["instance_token"], category=category, size=size)
            )
    return sorted(frames.values(), key=lambda frame: frame.stamp)
