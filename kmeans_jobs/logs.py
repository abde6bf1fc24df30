"""Logs as JSON lines on standard error. They hold ids and sizes, never keys or users' data."""

import logging
import traceback
from datetime import UTC, datetime

import orjson

from kmeans_jobs.settings import Settings

_logger = logging.getLogger("kmeans")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            # Only the type and the place: an exception's message may quote a user's data.
            line["exception"] = record.exc_info[0].__name__
            line["traceback"] = traceback.format_tb(record.exc_info[2])
        return orjson.dumps(line).decode()


def configure_logs(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _logger.setLevel(settings.log_level.upper())


def log(
    event: str, level: int = logging.INFO, error: BaseException | None = None, **fields: object
) -> None:
    _logger.log(level, event, exc_info=error, extra={"fields": fields})
