"""Getting past local optima: the search behind `fit`, and the jump of `escape`."""
