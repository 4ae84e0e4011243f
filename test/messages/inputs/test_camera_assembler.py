import struct
import zlib

import cv2
import numpy as np
import pytest
from layouts import ros

from hats.messages.inputs.camera_assembler import DepthAssembler
from hats.scene.errors import InputError
from hats.scene.input_settings import DepthInput

T, ORANGE = 10**18, (200, 120, 40)
K, OPTICAL = [200, 0, 159.5, 0, 200, 119.5, 0, 0, 1], (-0.5, 0.5, -0.5, 0.5)
RGB = np.full((240, 320, 3), ORANGE, np.uint8)


class Rig:
    def __init__(self, info=None, mounted=OPTICAL, **settings):
        self.heard = []
        self.assembler = DepthAssembler(DepthInput(**settings), self.heard.append)
        if info is not None:
            self.tell("camera_info", ros.camera_info(T, "cam", 320, 240, K, **info))
            self.tell("tf_static", ros.tf(ros.link(0, "base_link", "cam", (2, 0, 1.5), mounted)))

    def tell(self, role, message):
        self.assembler.observe(role, message.__msgtype__, ros.cdr(message))

    def picture(self, message, topic="/image_raw"):
        return self.assembler.picture(message.__msgtype__, ros.cdr(message), topic)

    def metres(self, message, topic="/depth"):
        values = self.assembler.depth(message.__msgtype__, ros.cdr(message), topic).values
        return 1 / values[values > 0]


def compressed(kind, data):
    return ros.make("sensor_msgs/CompressedImage", header=ros.header(T, "cam"), format=kind, data=bytes(data))


def mosaic(pattern):
    return np.tile(np.reshape([ORANGE["rgb".index(colour)] for colour in pattern], (2, 2)), (120, 160)).astype(np.uint8)


def encodings():
    y, u, v = 132, 81, 169  # orange, in BT.601's video range
    rgba = cv2.cvtColor(RGB, cv2.COLOR_RGB2RGBA)
    return {
        "rgb8": RGB, "bgr8": RGB[..., ::-1], "8UC3": RGB[..., ::-1], "rgba8": rgba, "bgra8": rgba[..., [2, 1, 0, 3]],
        "rgb16": (RGB.astype(np.uint16) * 256).astype(">u2"), "bayer_rggb16": mosaic("rggb").astype(np.uint16) * 16,
        **{f"bayer_{pattern}8": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
        "yuv422": np.tile(np.uint8([[u, y], [v, y]]), (240, 160, 1)),
        "yuv422_yuy2": np.tile(np.uint8([[y, u], [y, v]]), (240, 160, 1)),
        "nv21": np.vstack([np.full((240, 320), y, np.uint8), np.tile(np.uint8([v, u]), (120, 160))]),
    }  # fmt: skip


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize("encoding", encodings())
def test_every_usual_encoding_gives_the_same_colour(encoding, padding):
    message = ros.image(T, "cam", encodings()[encoding], encoding, padding)
    message.height = 240
    rgb = Rig().picture(message).rgb
    assert rgb.dtype == np.uint8 and rgb.shape == RGB.shape and np.abs(rgb.astype(int) - ORANGE).max() <= 3


@pytest.mark.parametrize(
    ("kind", "stored"),
    [
        ("jpeg", RGB[..., ::-1]),
        ("rgb8; png compressed bgr8", RGB[..., ::-1]),
        ("bayer_gbrg8; png compressed ", mosaic("gbrg")),
    ],
)
def test_compressed_images_give_the_same_colour(kind, stored):
    data = cv2.imencode(".png" if "png" in kind else ".jpg", stored)[1]
    assert np.abs(Rig().picture(compressed(kind, data)).rgb.astype(int) - ORANGE).max() <= 3


def test_a_16_bit_camera_that_goes_dark_is_not_brightened():
    rig = Rig()
    levels = [rig.picture(ros.image(T, "", np.full((4, 4), n, np.uint16), "mono16")).rgb.max() for n in (51200, 512)]
    assert levels == [200, 2]


def test_a_huge_image_is_refused_from_its_header_alone():
    png = bytearray(cv2.imencode(".png", RGB)[1])
    png[16:24] = struct.pack(">II", 10_000, 10_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    raw = ros.make("sensor_msgs/Image", width=10_000, height=10_000, encoding="rgb8")
    for message in (compressed("png", png), raw):
        with pytest.raises(InputError, match=r"10000×10000 .* max_megapixels"):
            Rig().picture(message)


@pytest.mark.parametrize(
    ("message", "named"),
    [
        (
            ros.make("sensor_msgs/Image", width=4, height=4, step=12, encoding="rgb8", data=bytes(20)),
            "cannot be 20 bytes",
        ),
        (ros.make("sensor_msgs/Image", encoding="rgb8"), "0×0"),
        (ros.image(T, "", np.ones((4, 4), np.float32), "32FC1"), "32FC1"),
        (compressed("h264", bytes(99)), "h264"),
    ],
)
def test_an_image_that_cannot_be_understood_is_named(message, named):
    with pytest.raises(InputError, match=named):
        Rig().picture(message)


def test_a_camera_is_a_guess_until_both_its_calibration_and_transform_are_known():
    image = ros.image(T, "cam", RGB[::2, ::2], "rgb8")
    assert not Rig().picture(image).camera.calibrated
    camera = Rig({}).picture(image).camera
    assert camera.calibrated and (camera.fx, camera.cx) == (100, 79.5)
    assert camera.project(np.array([12.0, 1, 0]))[0] == pytest.approx([69.5, 74.5])


def test_a_camera_frame_with_x_forward_is_turned_and_said():
    rig, image = Rig({}, mounted=(0, 0, 0, 1)), ros.image(T, "cam", RGB, "rgb8")
    np.testing.assert_allclose(rig.picture(image).camera.pose, Rig({}).picture(image).camera.pose, atol=1e-12)
    assert "x forward" in rig.heard[0]


def test_an_uncalibrated_camera_info_is_named_and_pictures_go_on():
    rig = Rig()
    with pytest.raises(InputError, match="not calibrated"):
        rig.tell("camera_info", ros.make("sensor_msgs/CameraInfo", width=320, height=240))
    assert rig.picture(ros.image(T, "cam", RGB, "rgb8")).camera.fx > 100


@pytest.mark.parametrize(("model", "terms"), [("plumb_bob", [-0.3, 0.08, 0, 0, 0]), ("equidistant", [0.02, 0, 0, 0])])
def test_after_undistortion_a_point_is_where_the_pinhole_model_says(model, terms):
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    seen = project(np.array([[[6.0, 3, 10]]]), np.zeros(3), np.zeros(3), np.reshape(K, (3, 3)) * 1.0, np.array(terms))[
        0
    ]
    image = ros.image(T, "cam", cv2.circle(RGB * 0, tuple(np.rint(seen).astype(int).ravel()), 3, ORANGE, -1), "rgb8")
    rig = Rig({"distortion_model": model, "d": terms})
    picture = rig.picture(image)
    found = np.argwhere(picture.rgb[..., 0] > 100).mean(axis=0)[::-1]
    assert found == pytest.approx(picture.camera.project(np.array([12.0, -6, -1.5]))[0], abs=1.2)
    assert np.abs(found - seen.ravel()).max() > 8
    assert rig.picture(image, "/image_rect_color").rgb.tobytes() == image.data.tobytes()


def disparity(pixels, f=100.0, t=0.5, **limits):
    image = ros.image_fields(T, "cam", np.float32(pixels), "32FC1")
    return ros.make("stereo_msgs/DisparityImage", header=ros.header(T, "cam"), image=image, f=f, t=t, **limits)


def with_holes(value, hole, dtype=np.float32):
    values = np.full((120, 160), value, dtype)
    values[:80] = hole
    return values


def packed_depth(kind, parameters, values):
    return compressed(kind, struct.pack("<iff", 0, *parameters) + cv2.imencode(".png", values)[1].tobytes())


@pytest.mark.parametrize(
    ("message", "topic"),
    [
        (disparity(with_holes(5, -1), max_disparity=63), ""),
        (disparity(with_holes(5, 3), min_disparity=4, max_disparity=67), ""),
        (disparity(with_holes(-5, np.nan), t=-0.5, min_disparity=-160, max_disparity=-2), ""),
        (disparity(with_holes(-5, -np.inf), min_disparity=160, max_disparity=2), ""),
        (disparity(with_holes(5, 1e-4)), ""),
        (ros.image(T, "cam", with_holes(5 * 256 + 1, 0, np.uint16), "mono16"), "/camera/disparity"),
        (ros.image(T, "cam", with_holes(10_000, 0, np.uint16), "16UC1", padding=2), "/depth"),
        (ros.image(T, "cam", with_holes(10, np.inf), "32FC1"), "/depth"),
        (ros.image(T, "cam", with_holes(10_000, np.nan), "32FC1"), "/depth"),
        (packed_depth("16UC1; compressedDepth png", (0, 0), with_holes(10_000, 0, np.uint16)), "/depth"),
        (packed_depth("32FC1; compressedDepth", (10_100, -100), with_holes(910, 0, np.uint16)), "/depth"),
    ],
)
def test_every_kind_of_depth_image_puts_the_wall_at_ten_metres(message, topic):
    metres = Rig({}, stereo_baseline=0.5).metres(message, topic)
    assert metres.size == 40 * 160 and np.allclose(metres, 10, rtol=1e-4)


@pytest.mark.parametrize(
    "message", [disparity(np.full((120, 160), -1)), ros.image(T, "", np.zeros((120, 160), np.uint16), "16UC1")]
)
def test_depth_that_is_almost_all_invalid_is_an_error(message):
    with pytest.raises(InputError, match="almost all invalid"):
        Rig({}).metres(message)


def test_depth_from_another_imager_is_refused():
    rig = Rig({})
    rig.tell("tf_static", ros.tf(ros.link(0, "cam", "infrared", (0.015, 0, 0))))
    with pytest.raises(InputError, match="registered"):
        rig.metres(ros.image(T, "infrared", with_holes(10, 0), "32FC1"))


def test_half_a_jpeg_is_not_taken_for_a_picture():
    data = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 255, RGB.shape, np.uint8))[1]
    with pytest.raises(InputError, match="damaged"):
        Rig().picture(compressed("jpeg", data[: len(data) // 2]))


def test_a_lidar_is_projected_through_both_transforms():
    points = [(7, x, 11, z) for x in np.linspace(-3, 3, 20) for z in np.linspace(-1, 1, 5)] + [(0, np.nan, 0, 0)]
    cloud, rig = ros.cloud(T, "lidar", points, ("intensity", "x", "y", "z")), Rig({})
    with pytest.raises(InputError, match="no transform joins the points' frame 'lidar'"):
        rig.metres(cloud)
    rig.tell("tf", ros.tf(ros.link(T, "base_link", "lidar", (1, 0, 2), (0, 0, -(0.5**0.5), 0.5**0.5))))
    metres = rig.metres(cloud)
    assert metres.size == 100 and np.allclose(metres, 10)


def test_rclpys_own_image_and_calibration_are_read():
    sensor = pytest.importorskip("sensor_msgs.msg")
    from rclpy.serialization import deserialize_message

    assembler = Rig().assembler
    info, image = ros.camera_info(T, "cam", 320, 240, K, d=[0] * 5), ros.image(T, "cam", RGB, "rgb8")
    assembler.observe("camera_info", info.__msgtype__, deserialize_message(ros.cdr(info), sensor.CameraInfo))
    picture = assembler.picture(image.__msgtype__, deserialize_message(ros.cdr(image), sensor.Image))
    assert (picture.stamp, picture.camera.fx) == (T, 200) and (picture.rgb == RGB).all()
