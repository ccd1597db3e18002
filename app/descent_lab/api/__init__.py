"""HTTP routes and their schemas: no maths and no SQL."""
