"""Whether a table advises better than plain calls, and gains by asking, on cases with a right answer."""
