# One over the depth along the optical axis. It spans the camera's whole image, at any size.

std_msgs/Header header    # the sensor's stamp
sensor_msgs/Image values  # 32FC1, in 1/m; 0 where nothing was measured
string source             # stereo, depth_image or points
