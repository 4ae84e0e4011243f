"""Scripted drives with known answers: boxes, a drawn camera, its depth and its masks."""
