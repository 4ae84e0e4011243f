"""Recordings as other people's tools lay them out, written without the readers under test."""
