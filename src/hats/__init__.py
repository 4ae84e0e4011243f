"""Hazard-aware scene graphs and qualitative explanations of driving."""
