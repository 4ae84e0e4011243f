"""One module for each node. A node subscribes, converts, calls one object of the core and publishes."""
