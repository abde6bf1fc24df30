"""What the service and the worker agree on: settings, schemas, the store and the queue."""
