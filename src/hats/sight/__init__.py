"""What masks do not show: the ego lane, the colour of a light, the kind of a sign, and which way a road user faces."""
