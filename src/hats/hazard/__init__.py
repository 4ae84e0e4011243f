"""Which entities matter, and how: ERES and TSGG."""
