"""A run's steps as a table, the way a worked exercise sets them out."""
