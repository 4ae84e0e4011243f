"""What everything shares: classes, boxes, poses and the camera model."""
