"""The HTTP API. `python -m service` runs it."""
