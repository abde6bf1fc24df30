"""Every setting of the service and the worker. Each is the environment variable `KMEANS_<NAME>`."""

import sys
from ipaddress import ip_address
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

GIB = 1 << 30
DAY = 24 * 3600

CommaSeparated = Annotated[tuple[str, ...], NoDecode]


class SettingsError(ValueError):
    """A setting that cannot be used, in one line that quotes no secret."""


class Settings(BaseSettings):
    """docs/operations.md explains each one."""

    model_config = SettingsConfigDict(env_prefix="KMEANS_", env_ignore_empty=True, frozen=True)

    redis_url: str = Field(default="redis://127.0.0.1:6379/0", repr=False)
    redis_timeout: PositiveFloat = 1.5
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    api_keys: CommaSeparated = Field(default=(), repr=False)
    auth: Literal["on", "off"] = "on"
    allowed_hosts: CommaSeparated = ()

    api_processes: PositiveInt | None = None
    api_threads: int = Field(default=256, ge=8)
    receive_timeout: PositiveFloat = 20
    min_upload_rate: PositiveInt = 16_384
    upload_memory: PositiveInt = GIB
    max_wait: PositiveFloat = 60

    worker_processes: PositiveInt | None = None
    worker_threads: PositiveInt | None = None
    small_processes: PositiveInt | None = None
    small_work: PositiveFloat = 5e7
    lease: PositiveFloat = 15
    max_attempts: PositiveInt = 3

    max_body_bytes: PositiveInt = 2 * GIB
    max_cells: PositiveInt = 250_000_000
    max_columns: PositiveInt = 20_000
    max_k: PositiveInt = 10_000
    max_centroid_cells: PositiveInt = 2_000_000
    max_restarts: PositiveInt = 1_000
    max_work: PositiveFloat = 1e13
    max_scoring_work: PositiveFloat = 2e11
    max_queued: PositiveInt = 10_000
    max_stored_bytes: PositiveInt = 4 * GIB
    timeout: PositiveFloat = 3600
    max_timeout: PositiveFloat = DAY
    ttl: PositiveFloat = DAY
    max_ttl: PositiveFloat = 30 * DAY

    @field_validator("api_keys", "allowed_hosts", mode="before")
    @classmethod
    def _split(cls, value: object) -> object:
        if isinstance(value, str):
            return tuple(filter(None, map(str.strip, value.split(","))))
        return value

    @field_validator("redis_url")
    @classmethod
    def _known_scheme(cls, url: str) -> str:
        if urlsplit(url).scheme not in ("redis", "rediss", "unix"):
            raise ValueError("must start with redis://, rediss:// or unix://")
        return url

    @property
    def tick(self) -> float:
        """Seconds between two renewals of a lease, and between two sweeps."""
        return min(1.0, self.lease / 5)

    def check_bind(self) -> None:
        """Raise SettingsError if the API would be open to other machines by accident."""
        if not (self.api_keys or self.auth == "off" or is_loopback(self.host)):
            raise SettingsError(
                f"refusing to listen on {self.host} with no API keys: set KMEANS_API_KEYS, "
                "or KMEANS_AUTH=off to let in anyone who can reach the port"
            )


def load_settings() -> Settings:
    """The settings in the environment; raises SettingsError."""
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"KMEANS_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise SettingsError("; ".join(faults)) from None


def settings_or_exit(*, listening: bool = False) -> Settings:
    """The settings for a role's entry point, which ends with one line if they are unusable."""
    try:
        settings = load_settings()
        if listening:
            settings.check_bind()
    except SettingsError as error:
        print(error, file=sys.stderr)
        raise SystemExit(2) from None
    return settings


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
