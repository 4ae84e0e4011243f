"""Other people's messages, on their way in."""
