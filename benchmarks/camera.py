"""An image to its scene graph, beside transformers' Mask2Former-R50 with its post-processing, at 512×1024.

python benchmarks/camera.py [--drive DRIVE]

The peer has random weights. That changes no layer's cost, and leaves its post-processing less to do than real ones.
"""

import argparse
import itertools
import time
from dataclasses import replace
from unittest import mock

import cv2
import numpy as np
import torch
import transformers

from hats.datasets.opening import open_drive
from hats.hazard.analyser import HazardAnalyser
from hats.panoptic.segmenter import Segmenter
from hats.runtime.backend import has_cuda
from hats.runtime.staged import settle
from hats.scene.camera import Picture

ROUNDS, FRAMES_A_ROUND = 6, 20


def timed(step, *arguments):
    start = time.perf_counter()
    step(*arguments)
    return 1000 * (time.perf_counter() - start)


def resized(picture, width):
    height = width // 2
    return replace(picture, rgb=cv2.resize(picture.rgb, (width, height)), camera=picture.camera.resized(width, height))


def without_networks(step, pictures, runner_type):
    """The milliseconds of each frame that no back end can shorten: the networks' answers are played back."""
    run, answers = runner_type.__call__, []

    def recorded(*arguments):
        answers.append([output.copy() for output in run(*arguments)])
        return answers[-1]

    with mock.patch.object(runner_type, "__call__", recorded):
        for picture in pictures:
            step(picture)
    played = itertools.cycle(answers)
    with mock.patch.object(runner_type, "__call__", lambda *_: next(played)):
        return [timed(step, picture) for picture in ROUNDS * pictures]


def row(path, ours, model, theirs):
    (median, tail), (their_median, their_tail) = (np.percentile(times, (50, 99)) for times in (ours, theirs))
    peer = f"{model} in transformers, {their_median:.0f} / {their_tail:.0f} ms"
    print(f"| {path} | {median:.1f} / {tail:.1f} ms | {peer} | {their_median / median:.1f}× |", flush=True)


def pictures_of(drive):
    events = open_drive(drive).events()
    return list(itertools.islice((event for event in events if isinstance(event, Picture)), FRAMES_A_ROUND))


def stock(model):
    """A picture to its segments as transformers' manual has it, on the GPU if there is one."""
    model.to("cuda" if has_cuda() else "cpu")
    processor = transformers.Mask2FormerImageProcessorPil(do_resize=False)

    def segments(picture):
        with torch.inference_mode():
            outputs = model(**processor(picture.rgb, return_tensors="pt").to(model.device))
            options = {"label_ids_to_fuse": set(), "target_sizes": [picture.rgb.shape[:2]]}
            result = processor.post_process_panoptic_segmentation(outputs, **options)[0]
        return result | {"segmentation": result["segmentation"].cpu().numpy()}

    return segments


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drive", default="demo", help="whose pictures to use")
    pictures = pictures_of(parser.parse_args().drive)
    sized = {width: [resized(picture, width) for picture in pictures] for width in (1024, 2048)}

    backbone = transformers.ResNetConfig(out_features=["stage1", "stage2", "stage3", "stage4"])
    config = transformers.Mask2FormerConfig(backbone_config=backbone, num_labels=19)
    peer = stock(transformers.Mask2FormerForUniversalSegmentation(config).eval())
    segmenter, analyser = Segmenter(), HazardAnalyser()
    for runner in (segmenter.runner, *analyser.runners):
        settle(runner)

    def scene_graph(picture):
        analyser.analyse(segmenter.segment(picture))

    ours, theirs = {width: [] for width in sized}, []
    for _ in range(ROUNDS + 1):
        theirs.append(timed(peer, sized[1024][0]))
        for width, these in sized.items():
            ours[width] += [timed(scene_graph, picture) for picture in these]
    for width, times in ours.items():
        path = f"{width}×{width // 2} image to scene graph ({segmenter.backend})"
        row(path, times[len(pictures) :], "Mask2Former-R50", theirs[1:])
    rest = np.percentile(without_networks(scene_graph, sized[1024], type(segmenter.runner)), (50, 99))
    print(f"| the first, with the networks' answers played back | {rest[0]:.1f} / {rest[1]:.1f} ms | – | – |")


if __name__ == "__main__":
    main()
