"""Hard use of a live server. The tests check what comes of it, and the benchmarks time it."""
