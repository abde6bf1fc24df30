"""Which of a table's columns are features, and their values as numbers."""
