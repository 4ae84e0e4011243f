"""Qualitative calculi, and the graph of their relations over time."""
