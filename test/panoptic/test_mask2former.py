from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
from streets import camera, street

from hats.datasets.cityscapes import frames_in
from hats.panoptic.ground_truth import TAUGHT_CLASS
from hats.panoptic.regions import NO_CLASS
from hats.panoptic.segmenter import Segmenter, SegmenterSettings
from hats.runtime.eager import TorchRunner
from hats.runtime.staged import disagreement
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.errors import InputError

transformers = pytest.importorskip("transformers")
mask2former = pytest.importorskip("hats.panoptic.mask2former")


def test_a_checkpoints_folder_runs_and_its_onnx_graph_agrees_with_torch(mask2former_folder, tmp_path):
    segmenter = Segmenter(SegmenterSettings(model=str(mask2former_folder), backend="cpu", cache=str(tmp_path)))
    picture = street(camera(), [("car", 10, 0)])[0]
    assert len(segmenter.segment(picture).classes) > 0
    graph = mask2former.mask2former_graph(mask2former.load_pretrained(str(mask2former_folder)))
    expected = TorchRunner(graph, "cpu")(picture.rgb[None])
    assert disagreement(expected, segmenter.runner(picture.rgb[None])) < 0.01


def test_masks_are_merged_as_transformers_merges_them():
    coded = street(camera(), [("car", 10, 0), ("car", 14, 2), ("person", 8, -2)])[1][2::4, 2::4]
    codes, labels = [7, 8, 23, 26000, 26001, 24002, 26000, 7], [0, 1, 10, 13, 13, 11, 13, 19]
    masks = torch.tensor(np.array([np.where(coded == code, 9.0, -9.0) for code in codes]), dtype=torch.float32)
    strengths = torch.tensor([9, 9, 9, 9, 9, 9, 5, 9.0])[:, None]
    outputs = SimpleNamespace(
        class_queries_logits=(torch.eye(20)[labels] * strengths)[None], masks_queries_logits=masks[None]
    )
    queries, ours = mask2former.Merged(lambda pixel_values: outputs)(torch.zeros(1, 512, 1024, 3))
    (theirs,) = transformers.Mask2FormerImageProcessorPil().post_process_panoptic_segmentation(
        outputs, label_ids_to_fuse=set(), target_sizes=[(256, 512)]
    )
    their_labels = torch.tensor([0] + [segment["label_id"] for segment in theirs["segments_info"]])
    assert (their_labels[theirs["segmentation"]] == ours).float().mean() > 0.99
    assert len(queries[queries > 0].unique()) == len(theirs["segments_info"]) == 6


def test_on_real_outlines_99_in_100_pixels_have_the_class_that_transformers_gives(data, mask2former_folder):
    coded = frames_in(data("cityscapes"), "train")[0].instance_ids()
    codes = [code for code in np.unique(coded) if TAUGHT_CLASS[code] < len(ENTITY_CLASSES)]
    shares = [cv2.resize(np.float32(coded == code), (256, 128), interpolation=cv2.INTER_AREA) for code in codes]
    outputs = SimpleNamespace(
        class_queries_logits=9 * torch.eye(20)[TAUGHT_CLASS[codes].tolist()][None],
        masks_queries_logits=24 * (torch.tensor(np.array(shares))[None] - 0.5),
    )
    model = mask2former.Mask2FormerModel(str(mask2former_folder), SegmenterSettings(backend="cpu"))
    merged = mask2former.Merged(lambda pixel_values: outputs)
    model.runner = lambda rgb: [part.numpy() for part in merged(torch.from_numpy(rgb))]
    ids, classes = model.entities(np.zeros((512, 1024, 3), np.uint8))
    (theirs,) = transformers.Mask2FormerImageProcessorPil().post_process_panoptic_segmentation(
        outputs, label_ids_to_fuse=set(), target_sizes=[ids.shape]
    )
    their_classes = np.array([NO_CLASS] + [segment["label_id"] for segment in theirs["segments_info"]])
    equal = classes[ids[ids > 0] - 1] == their_classes[theirs["segmentation"]][ids > 0]
    assert equal.mean() > 0.99 and len(equal) > 0.98 * (TAUGHT_CLASS[coded] < len(ENTITY_CLASSES)).mean() * ids.size


def test_other_data_sets_names_are_understood():
    names = ["Traffic_Light", "sky-other-merged", "pavement-merged", "car, auto", "toaster"]
    assert [mask2former.entity_class(name) for name in names] == [6, 10, 1, ENTITY_CLASSES.index("car"), 255]


def test_a_folder_with_no_model_stops_start_up(tmp_path):
    with pytest.raises(InputError, match="cannot load the model"):
        Segmenter(SegmenterSettings(model=str(tmp_path)))
