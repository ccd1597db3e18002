"""The Python library: the code that the server runs, on runs that are only in memory."""
