"""Tables in and out, examples and projections."""
