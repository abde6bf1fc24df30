"""Which part of a text file or a sheet is the table."""
