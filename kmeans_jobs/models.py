"""Named models: a job's model and description, kept with no expiry.

model:OWNER:NAME is a hash of the record, and models:OWNER a sorted set of the names.
"""

import secrets
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal

import orjson
import redis
from pydantic import BaseModel, Field

from kmeans_jobs.brief_cache import briefly_cached, outlast_caches
from kmeans_jobs.connection import key, run_script
from kmeans_jobs.layout import InputSummary
from kmeans_jobs.record import FormatError, JobRecord
from kmeans_jobs.schemas import Notice, Result
from kmeans_jobs.scorer import Scorer
from kmeans_jobs.settings import Settings

FORMAT_VERSION = 1
NAME_PATTERN = "[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
RECORD_OVERHEAD = 512  # bytes of keys and index entries
CACHED_SCORERS = 32

_DETAILS = ("options", "input", "result", "warnings")  # JSON, copied from the job

Verdict = Literal["created", "replaced", "store_full"]


class ModelSummary(BaseModel):
    name: str
    job_id: str = Field(description="The job that it came from, which may be gone.")
    created_at: datetime = Field(description="When it was last put under this name.")
    k: int


class NamedModel(ModelSummary):
    options: dict[str, Any]
    input: InputSummary
    result: Result
    warnings: list[Notice]


class ModelPage(BaseModel):
    models: list[ModelSummary]
    next_cursor: str | None = Field(description="Send as `cursor` for the next page.")


class ModelStore:
    def __init__(self, client: redis.Redis, settings: Settings) -> None:
        self._redis: Any = client
        self._settings = settings
        self._cached_scorer = lru_cache(CACHED_SCORERS)(self._load_scorer)
        self._recent_revision = briefly_cached(self._revision)

    def put(
        self, owner: str, name: str, job: JobRecord, scorer: bytes
    ) -> tuple[Verdict, dict[str, object]]:
        """Create or replace a model in one step. Returns the verdict and its `NamedModel`."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        summary = {"name": name, "job_id": job.id, "created_at": now, "k": int(job.text("k"))}
        details = [job.fields[detail] or b"null" for detail in _DETAILS]
        fields = {
            "format": b"%d" % FORMAT_VERSION,
            "revision": secrets.token_hex(12).encode(),
            "summary": orjson.dumps(summary),
            "scorer": scorer,
            **dict(zip(_DETAILS, details, strict=True)),
        }
        verdict = run_script(
            self._redis,
            "put_model",
            *(part for field in fields.items() for part in field),
            owner=owner,
            model=name,
            bytes=RECORD_OVERHEAD + sum(map(len, fields.values())),
            max_stored_bytes=self._settings.max_stored_bytes,
        )
        outlast_caches()
        return verdict.decode(), _document(fields["summary"], details)

    def get(self, owner: str, name: str) -> dict[str, object] | None:
        """A `NamedModel`, for orjson to write."""
        found = self._read(owner, name, "summary", *_DETAILS)
        return None if found is None else _document(found[0], found[1:])

    def page(self, owner: str, limit: int, cursor: str | None) -> dict[str, object]:
        """A `ModelPage` of the names after `cursor`, for orjson to write."""
        first = f"({cursor}" if cursor else "-"
        names = [
            n.decode()
            for n in self._redis.zrangebylex(key("models", owner), first, "+", 0, limit + 1)
        ]
        with self._redis.pipeline(transaction=False) as pipeline:
            for name in names[:limit]:
                pipeline.hget(key("model", owner, name), "summary")
            summaries = [orjson.Fragment(summary) for summary in pipeline.execute() if summary]
        return {"models": summaries, "next_cursor": names[limit - 1] if names[limit:] else None}

    def delete(self, owner: str, name: str) -> bool:
        deleted = run_script(self._redis, "delete_model", owner=owner, model=name)
        outlast_caches()
        return bool(deleted)

    def scorer(self, owner: str, name: str) -> Scorer | None:
        """Keyed by the revision, so that no process serves a replaced model."""
        revision = self._recent_revision(owner, name)
        return None if revision is None else self._cached_scorer(owner, name, revision)

    def _revision(self, owner: str, name: str) -> bytes | None:
        revision: bytes | None = self._redis.hget(key("model", owner, name), "revision")
        return revision

    def _load_scorer(self, owner: str, name: str, revision: bytes) -> Scorer | None:
        """May find a later revision than the one asked for, which no later call asks for."""
        found = self._read(owner, name, "scorer")
        return None if found is None else Scorer.from_bytes(found[0])

    def _read(self, owner: str, name: str, *fields: str) -> list[bytes] | None:
        version, *values = self._redis.hmget(key("model", owner, name), ("format", *fields))
        if version is not None and int(version) > FORMAT_VERSION:
            raise FormatError("a model was stored by a later release of the service")
        return None if version is None else values


def _document(summary: bytes, details: list[bytes]) -> dict[str, object]:
    return {
        **orjson.loads(summary),
        **dict(zip(_DETAILS, map(orjson.Fragment, details), strict=True)),
    }
