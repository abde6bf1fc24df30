"""A job as Redis holds it, and the document that callers see of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self

import orjson

from kmeans_jobs.schemas import Job

FORMAT_VERSION = 1
ENDED = ("succeeded", "failed", "cancelled")
TIMES = ("created_at", "started_at", "finished_at", "expires_at")
JSON_FIELDS = ("attempts", "k", "options", "input", "error")
SUMMARY_FIELDS = ("format", "owner", "status", "fraction", "stage", *TIMES, *JSON_FIELDS)
DETAIL_FIELDS = ("result", "warnings")
FIELDS = (*SUMMARY_FIELDS, *DETAIL_FIELDS)


class FormatError(RuntimeError):
    """The record was written by a later release."""


@dataclass(frozen=True)
class JobRecord:
    """The bulky fields are JSON already, and are served without being parsed."""

    id: str
    fields: Mapping[str, bytes | None]

    def __post_init__(self) -> None:
        if int(self.text("format")) > FORMAT_VERSION:
            raise FormatError(f"job {self.id} was stored by a later release of the service")

    @classmethod
    def from_script(cls, reply: list[Any]) -> Self:
        """From `whole_record` in lua/common.lua."""
        job_id, flat = reply
        return cls(
            job_id.decode(), dict(zip(map(bytes.decode, flat[::2]), flat[1::2], strict=True))
        )

    def text(self, name: str) -> str:
        return (self.fields.get(name) or b"").decode()

    @property
    def status(self) -> str:
        return self.text("status")

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    @cached_property
    def job(self) -> Job:
        return Job.model_validate_json(orjson.dumps(self.document()))

    def summary(self) -> dict[str, object]:
        """A `JobSummary`, for orjson to write."""
        return {
            "id": self.id,
            "status": self.status,
            **{name: self._time(name) for name in TIMES},
            "progress": {"fraction": float(self.text("fraction")), "stage": self.text("stage")},
            **{name: self._json(name) for name in JSON_FIELDS},
        }

    def document(self) -> dict[str, object]:
        """A `Job`, for orjson to write."""
        return {**self.summary(), **{name: self._json(name) for name in DETAIL_FIELDS}}

    def _json(self, name: str) -> orjson.Fragment | None:
        value = self.fields.get(name)
        return None if value is None else orjson.Fragment(value)

    def _time(self, name: str) -> str | None:
        value = self.fields.get(name)
        if value is None:
            return None
        moment = datetime.fromtimestamp(int(value) / 1000, UTC)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
