"""A Mask2Former through HATS, beside the same weights in stock transformers, from a 1024×512 image to its segments.

python benchmarks/mask2former.py [--drive DRIVE] [--model NAME_OR_FOLDER]

transformers gives every pixel a class, and HATS none where no mask is sure, so classes are compared where it gives one.
"""

import argparse

import numpy as np
from camera import pictures_of, resized, row, stock, timed

from hats.panoptic.mask2former import entity_class, load_pretrained
from hats.panoptic.regions import NO_CLASS
from hats.panoptic.segmenter import Segmenter, SegmenterSettings
from hats.runtime.backend import has_cuda
from hats.runtime.staged import settle
from hats.scene.errors import InputError


def compare(name, pictures):
    model, segmenter = load_pretrained(name), Segmenter(SegmenterSettings(model=name))
    peer, ours, theirs, equal = stock(model), [], [], []
    settle(segmenter.runner)
    for picture in pictures:
        found, expected = segmenter.segment(picture), peer(picture)
        names = [model.config.id2label[segment["label_id"]] for segment in expected["segments_info"]]
        classes = np.array([NO_CLASS, *map(entity_class, names)])[expected["segmentation"].clip(0).astype(int)]
        labelled = found.ids > 0
        equal.append(found.classes[found.ids[labelled] - 1] == classes[labelled])
        ours.append(timed(segmenter.segment, picture))
        theirs.append(timed(peer, picture))
    row(f"Mask2Former ({segmenter.backend})", ours, "the same weights", theirs)
    equal = np.concatenate(equal)
    share = len(equal) / len(pictures) / found.ids.size
    print(f"| its classes, on the {share:.1%} of pixels that it labels | {equal.mean():.1%} equal | – | – |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drive", default="demo", help="whose pictures to use")
    parser.add_argument("--model", default="mask2former" if has_cuda() else None, help="a hub name or folder")
    arguments = parser.parse_args()
    try:
        if not arguments.model:
            raise InputError("needs a GPU, or --model")
        compare(arguments.model, [resized(picture, 1024) for picture in pictures_of(arguments.drive)])
    except InputError as error:
        print(f"| Mask2Former through HATS | not run: {error} | – | – |")


if __name__ == "__main__":
    main()
