"""From disparity, a depth image or points to inverse depth."""
