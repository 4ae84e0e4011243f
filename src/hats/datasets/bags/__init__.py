"""ROS 2 and ROS 1 bags, with no ROS."""
