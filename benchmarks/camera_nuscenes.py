"""The camera branch on a camera that it never trained on: nuScenes' front one, against its boxes.

python benchmarks/camera_nuscenes.py NUSCENES [SCENE...]

A road user counts if its nearest part is within 30 m, and at least 60% of its projected box is in the picture and not
behind a nearer box. It is found if an entity of its kind overlaps that box by 0.3 or more, one to one.

The traced lane is held against where the ego then drove, by the sideways gap after 15 m of travel.
"""

import argparse

import numpy as np
from scipy.optimize import linear_sum_assignment

from hats.datasets.opening import open_drive
from hats.fusion.matching import image_boxes, overlaps
from hats.fusion.pipeline import Pipeline
from hats.fusion.surroundings import Surroundings
from hats.hazard.cues import survey
from hats.scene.classes import TRACK_CLASSES
from hats.scene.ego_path import EgoPath
from hats.scene.poses import inverse, level_pose, moved
from hats.scene.tracks import LENGTH, YAW
from hats.sight.reader import SightReader

KINDS = {
    "people": ({"pedestrian"}, {"person", "rider"}),
    "vehicles": ({"car", "truck", "bus", "trailer"}, {"car", "truck", "bus", "train"}),
}
CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
GRID, TRAVEL = 200, 15.0


def world_to_base(tracks, body):
    x, y, z, _, _, height, yaw = tracks.boxes[0]
    return inverse(level_pose(x, y, z - height / 2, yaw) @ level_pose(-body.ego_offset, 0, 0, 0))


def path_errors(moments, body, left_hand_traffic):
    """For each frame: the metres by which straight ahead, the lane, the ego's arc and the two together are off."""
    reader, to_bases = SightReader(), [world_to_base(moment.frame.tracks, body) for moment in moments]
    driven = np.array([inverse(to_base)[:3, 3] for to_base in to_bases])
    for number, moment in enumerate(moments):
        travelled = np.r_[0, np.linalg.norm(np.diff(driven[number:], axis=0), axis=1).cumsum()]
        if number and travelled[-1] > TRAVEL:
            ahead, left, _ = (np.interp(TRAVEL, travelled, axis) for axis in moved(to_bases[number], driven[number:]).T)
            around, lane = (
                Surroundings.of(moment.frame, body),
                survey(moment.panoptic, reader.read, left_hand_traffic).lane,
            )
            arc = EgoPath.from_motion(around.speed, around.yaw_rate)
            by_arc = np.interp(ahead, *arc.points(np.arange(40)).T)
            yield np.abs(
                np.array([0, lane.centre_at(ahead), by_arc, lane.checked_against(arc).centre_at(ahead)]) - left
            )


def visible_near(tracks, camera, body):
    """Yields each counted road user's class, distance from the camera, and box in fractions of the picture."""
    to_base, users = world_to_base(tracks, body), []
    for label, box in zip(tracks.classes[1:], tracks.boxes[1:], strict=True):
        pose, size = to_base @ level_pose(*box[:3], box[YAW]), box[LENGTH:YAW]
        pixels, depths = camera.project(moved(pose, CORNERS * size))
        if depths.min() > 0.5:
            gap = np.maximum(np.abs(moved(inverse(pose), camera.pose[:3, 3]))[:2] - size[:2] / 2, 0)
            pixels /= (camera.width, camera.height)
            users.append((np.hypot(*gap), TRACK_CLASSES[label], np.r_[pixels.min(axis=0), pixels.max(axis=0)]))
    free = np.ones((GRID, GRID), bool)
    for distance, label, box in sorted(users, key=lambda user: user[0]):
        left, top, right, bottom = np.rint(box.clip(0, 1) * GRID).astype(int)
        if distance <= 30 and free[top:bottom, left:right].sum() >= 0.6 * np.prod(box[2:] - box[:2]) * GRID**2:
            yield label, distance, box.clip(0, 1)
        free[top:bottom, left:right] = False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("scenes", nargs="*", default=["scene-0103", "scene-0916"])
    arguments = parser.parse_args()
    counts, errors = dict.fromkeys(KINDS, 0), {kind: [] for kind in KINDS}
    paths = {}
    for scene in arguments.scenes:
        drive = open_drive(arguments.folder, scene)
        left_hand = any("left_hand_traffic" in note for note in drive.notes)
        moments = [one for one in Pipeline({"left_hand_traffic": left_hand}).run(drive) if one.graph and one.frame]
        paths[scene] = list(path_errors(moments, drive.body, left_hand))
        for moment in moments:
            users = list(visible_near(moment.frame.tracks, moment.graph.camera, drive.body))
            for kind, (tracked, seen) in KINDS.items():
                wanted = [user for user in users if user[0] in tracked]
                offered = [entity for entity in moment.graph.entities if entity.label in seen and entity.distance]
                ious, _ = overlaps(np.reshape([user[2] for user in wanted], (-1, 4)), image_boxes(offered), padding=0)
                counts[kind] += len(wanted)
                for user, entity in zip(*linear_sum_assignment(ious, maximize=True), strict=True):
                    if ious[user, entity] >= 0.3:
                        errors[kind].append(100 * (offered[entity].distance / wanted[user][1] - 1))
    print("| within 30 m | count | recall | distance error: mean | median | bias |\n|---|---|---|---|---|---|")
    for kind, signed in errors.items():
        shares = 100 * len(signed) / counts[kind], np.mean(np.abs(signed)), np.median(np.abs(signed)), np.median(signed)
        print(f"| {kind} | {counts[kind]} | {' | '.join(f'{share:.1f}%' for share in shares)} |")
    print("\n| mean error, m | frames | straight on | the lane | the ego's arc | both |\n|---|---|---|---|---|---|")
    for scene, gaps in paths.items():
        print(f"| {scene} | {len(gaps)} | {' | '.join(f'{gap:.2f}' for gap in np.mean(gaps, axis=0))} |")


if __name__ == "__main__":
    main()
