"""Readers of drives, bags and the simulator."""
