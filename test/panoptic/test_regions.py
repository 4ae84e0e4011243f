import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, special
from streets import camera, street

from hats.panoptic.decoding import Decoding
from hats.panoptic.ground_truth import from_instance_ids, to_instance_ids
from hats.panoptic.grouping import group
from hats.panoptic.layout import BOX, CHANNELS, CLASSES, Cells
from hats.panoptic.losses import targets_of
from hats.panoptic.regions import MAX_ENTITIES, NO_CLASS, entities_of, overlaps
from hats.scene.classes import ENTITY_CLASSES
from hats.scene.errors import InputError


def names(classes):
    return sorted(ENTITY_CLASSES[label] for label in classes)


def decoded(output):
    return Cells(*(part.numpy() for part in Decoding(*output.shape[1:])(torch.from_numpy(output)[None])))


@given(st.integers(0, 1000))
def test_each_cell_is_decoded_to_its_likeliest_class_even_in_a_tie(seed):
    output = np.random.default_rng(seed).integers(-3, 3, (CHANNELS, 4, 6)).astype(np.float32)
    cells = decoded(output)
    assert np.array_equal(np.take_along_axis(cells.logits, cells.classes[None], 0)[0], cells.logits.max(axis=0))
    assert np.allclose(cells.chances, special.softmax(cells.logits, axis=0).max(axis=0))


@given(st.integers(0, 1000), st.integers(8, 40), st.integers(8, 40))
def test_a_border_lies_where_the_interpolated_logits_cross(seed, width, height):
    output = np.full((CHANNELS, 6, 8), -50, np.float32)
    output[:2] = np.random.default_rng(seed).normal(0, 5, (2, 3, 4)).repeat(2, 1).repeat(2, 2)
    ids, classes = group(decoded(output), width, height)
    road, sidewalk = (cv2.resize(logits, (width, height)) for logits in output[:2])
    clear = np.abs(road - sidewalk) > 0.05
    assert ids.all() and np.array_equal(classes[ids - 1][clear], (sidewalk > road)[clear])


@given(st.integers(0, 1000))
def test_an_instance_is_one_entity_however_it_is_scattered(seed):
    random = np.random.default_rng(seed)
    instances = random.choice(np.uint16([0, 0, 1, 26001, 65535]), (9, 12))
    classes = np.where(instances, CLASSES - 2, random.choice([0, NO_CLASS], (9, 12))).astype(np.uint8)
    ids, found = entities_of(classes, instances)
    assert np.array_equal(np.append(NO_CLASS, found)[ids], classes)
    things = len(np.unique(instances[instances > 0]))
    assert len(set(zip(ids[instances > 0], instances[instances > 0], strict=True))) == things
    assert len(found) == things + ndimage.label(classes == 0, np.ones((3, 3)))[1]


@given(st.integers(0, 1000))
def test_stuff_splits_as_scipy_splits_it(seed):
    classes = np.random.default_rng(seed).integers(0, 3, (9, 12)).astype(np.uint8)
    ids, found = entities_of(classes, np.zeros(classes.shape, np.uint16))
    assert len(found) == sum(ndimage.label(classes == label, np.ones((3, 3)))[1] for label in range(3))
    assert np.array_equal(found[ids - 1], classes)


def test_an_output_that_is_not_a_number_is_no_empty_road():
    with pytest.raises(InputError, match="not a number"):
        group(decoded(np.full((CHANNELS, 4, 6), np.nan, np.float32)), 24, 16)


def test_of_too_many_regions_the_largest_are_kept():
    classes = np.kron(np.arange(60 * 61).reshape(60, 61) % 7, np.ones((2, 2))).astype(np.uint8)
    classes[-20:] = 9
    ids, found = entities_of(classes, np.zeros(classes.shape, np.uint16))
    assert len(found) == ids.max() == MAX_ENTITIES
    assert found[ids[-1, 0] - 1] == 9


def test_two_pavements_are_two_entities_and_a_car_behind_a_pole_is_one():
    panoptic = from_instance_ids(*street(camera(), [("car", 15, 0), ("pole", 10, 0)]))
    assert names(panoptic.classes) == ["car", "pole", "road", "sidewalk", "sidewalk", "sky"]


def test_masks_survive_the_trip_through_cityscapes_coding():
    picture, coded = street(camera(), [("car", 15, 0), ("car", 18, 1.5), ("person", 9, -2)])
    panoptic = from_instance_ids(picture, coded)
    assert np.array_equal(from_instance_ids(picture, to_instance_ids(panoptic)).ids, panoptic.ids)


def test_a_perfect_output_is_grouped_into_the_touching_cars_that_it_came_from():
    picture, coded = street(camera(), [("car", 10, 0), ("car", 13, 1.4), ("car", 17, 3), ("person", 8, -0.9)])
    targets, truth = targets_of(coded), from_instance_ids(picture, coded)
    output = np.zeros((CHANNELS, *targets.classes.shape), np.float32)
    np.put_along_axis(output, targets.classes.numpy()[None].astype(int), 9, axis=0)
    output[BOX] = targets.reach.float().log().permute(2, 0, 1).numpy()
    ids, classes = group(decoded(output), 1024, 512)
    assert [name for name in names(classes) if name in ("car", "person")] == ["car", "car", "car", "person"]
    shared = overlaps(truth.ids, len(truth.classes), ids, len(classes))[1:]
    assert (shared.max(axis=1) > 0.85 * shared.sum(axis=1)).all()
