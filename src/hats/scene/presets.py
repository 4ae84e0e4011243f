"""The topics of well-known sources, as values of the `BagTopics` parameters."""

PRESETS: dict[str, dict[str, str]] = {
    "nuscenes": {  # WATonomous/nuscenes_to_ros2bag
        "tracks_topic": "/markers/annotations",
        "odom_topic": "/odom",
        "image_topic": "/CAM_FRONT/image_rect_compressed",
        "camera_info_topic": "/CAM_FRONT/camera_info",
        "depth_topic": "/LIDAR_TOP",
    },
    "cityscapes": {  # CityScapeRos2Streamer
        "odom_topic": "/cityscape/odom",
        "image_topic": "/cityscape/front/image_raw",
        "camera_info_topic": "/cityscape/front/camera_info",
    },
    "autoware": {
        "tracks_topic": "/perception/object_recognition/tracking/objects",
        "odom_topic": "/localization/kinematic_state",
        "image_topic": "/sensing/camera/camera0/image_rect_color",
        "camera_info_topic": "/sensing/camera/camera0/camera_info",
        "depth_topic": "/sensing/lidar/concatenated/pointcloud",
    },
}
