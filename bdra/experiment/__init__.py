"""One split of one data set through a preprocessor and a model: the work inside a sweep."""
