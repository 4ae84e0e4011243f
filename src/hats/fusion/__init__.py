"""Camera entities and tracked motion, joined into one list of hazards."""
