"""The timeline of a run: the order of its steps, rewinding, forking and concurrency."""
