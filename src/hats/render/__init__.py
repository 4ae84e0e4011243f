"""Colours, the overlay, the bird's-eye view and the report."""
