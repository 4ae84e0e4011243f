"""From an image to its entities."""
