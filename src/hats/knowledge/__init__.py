"""From crash tables to a graph, its embedding and its evidence."""
