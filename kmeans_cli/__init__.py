"""The `kmeans` command: it starts the service and talks to it."""
