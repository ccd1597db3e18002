"""Lessons: templates whose text is filled in from the runs that they set up."""
