"""The Celery worker. `python -m worker` runs it."""
