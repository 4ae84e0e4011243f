# Every parameter of HATS, at its default. Change a copy, and launch with params:=FILE.
/**:
  ros__parameters:

    # ---- Topics: an empty name is found by type, and `none` leaves that input out
    # Tracked boxes
    tracks_topic: ""
    # Odometry
    odom_topic: ""
    # The front camera's images, raw or compressed
    image_topic: ""
    # The front camera's calibration
    camera_info_topic: ""
    # Disparity, a depth image or a point cloud
    depth_topic: ""

    # ---- Frames
    # The vehicle's frame: on the ground, with x forward
    base_frame: "base_link"
    # A frame fixed to the ground; empty takes the boxes', odometry's or TF's
    world_frame: ""

    # ---- The ego vehicle
    # Length of the ego vehicle (0.2 to 30 m)
    ego_length: 4.1
    # Width of the ego vehicle (0.2 to 5 m)
    ego_width: 1.75
    # Height of the ego vehicle (0.1 to 6 m)
    ego_height: 1.55
    # How far the body's centre is ahead of base_link (-15 to 15 m)
    ego_offset: 1.3

    # ---- Boxes
    # Of more boxes than this in a frame, the nearest are kept (1 to 5000)
    max_boxes: 1000
    # Your tracker's class names or numbers, each as NAME=CLASS
    class_table: [""]

    # ---- Camera
    # Horizontal field of view, without CameraInfo (10 to 170 degrees)
    camera_fov: 60.0
    # How far the camera is ahead of base_link, without TF (-15 to 15 m)
    camera_x: 1.7
    # How far the camera is left of base_link, without TF (-3 to 3 m)
    camera_y: 0.0
    # The camera's height above the ground, without TF (0.1 to 6 m)
    camera_z: 1.3
    # How far the camera looks down, without TF (-0.8 to 0.8 rad)
    camera_pitch: 0.02
    # A larger image is refused before it is decoded (0.1 to 150)
    max_megapixels: 64.0
    # Whether to undo CameraInfo's distortion; auto does unless the topic is named rect (auto, always, never)
    undistort: "auto"

    # ---- Depth
    # What a plain image on the depth topic holds; auto goes by whether the topic is named disparity (auto, depth, disparity)
    depth_image_holds: "auto"
    # For a 16-bit disparity image; the default is Cityscapes' (0.01 to 5 m)
    stereo_baseline: 0.22

    # ---- Back end
    # Where the network runs; auto takes the first that is there (auto, tensorrt, cuda, cpu)
    backend: "auto"
    # CPU threads for the network; 0 is one a core, up to four (0 to 256)
    threads: 0
    # Folder for ONNX models and TensorRT engines; empty is hats in the user's cache folder
    cache: ""

    # ---- Segmenter
    # builtin, a file from `hats train panoptic`, mask2former, or a Mask2Former's hub name or folder
    model: "builtin"
    # An image that is white where the camera sees the ego vehicle, and black elsewhere
    bonnet_mask: ""

    # ---- Hazard network
    # builtin, or a file from `hats train sight`
    sight_model: "builtin"
    # builtin, or a file from `hats train hazards`
    hazard_model: "builtin"
    # Whether traffic keeps to the left
    left_hand_traffic: false
    # Depth further from a picture in time is not used for it (0 to 2 s)
    max_depth_age: 0.15

    # ---- Graph
    # The calculi on every edge: built-in names, or paths of your own .py files
    calculi: ["qdc", "ra", "qtc", "star"]
    # Where very_close, close and far end, between centres (0.01 to 1000 m)
    qdc_distances: [5.0, 30.0, 50.0]
    # Edges of two boxes that are this near count as level (0 to 1 m)
    ra_tolerance: 0.05
    # A slower approach or retreat counts as neither (0 to 10 m/s)
    qtc_speed: 0.4
    # A track that is unseen for longer starts afresh (0.1 to 60 s)
    track_memory: 2.0

    # ---- Explainer
    # How causes are chosen (blame, isolation_forest, one_class_svm, local_outlier_factor, elliptic_envelope, random_forest, neural_network, logistic_regression, gradient_boosting, svm, nearest, nearest_in_lane)
    explainer_method: "blame"
    # A folder from `hats train explainer`; empty for the shipped models
    explainer_model: ""
    # How much of the graph is kept, for explaining any road user (2 to 600 s)
    window: 4.0
    # The time between the five frames of a relation chain (0.01 to 0.5 s)
    chain_step: 0.5
    # A slower actor has stopped (0.01 to 5 m/s)
    stop_speed: 0.4
    # A faster gain of speed is accelerating (0.01 to 10 m/s²)
    action_acceleration: 0.4
    # A faster loss of speed is decelerating (0.01 to 10 m/s²)
    action_deceleration: 0.3
    # A faster turn is not straight (0.001 to 2 rad/s)
    steering_rate: 0.05
    # How surely a road user must be in the way to be named (0.01 to 0.99)
    cause_threshold: 0.5

    # ---- Fusion
    # A collision that is due within this time is imminent (0.5 to 4 s)
    imminent_time: 2.0
    # A collision that is due within this time calls for caution (0.5 to 6 s)
    caution_time: 4.0
    # How long a severity outlasts its reason; 0 is no smoothing (0 to 5 s)
    severity_hold: 0.9
    # An input that is silent for longer is stale (0.05 to 60 s)
    input_timeout: 0.8

    # ---- Nodes
    # Where entities come from; ground-truth reads /camera/masks, and auto does if that is published (segmenter, ground-truth, auto)
    masks: "segmenter"
    # Make the engines and compile the kernels, then exit
    build_only: false
