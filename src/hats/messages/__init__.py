"""ROS messages to and from the core types, by field name and without ROS."""
