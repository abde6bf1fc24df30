"""One module for each format: a library decodes it, within the limits, to a matrix or table."""
