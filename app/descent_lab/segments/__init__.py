"""What the clusters of a table are like, in its own units and words."""
