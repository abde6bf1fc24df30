"""The two lanes, and the Celery messages that wake their workers.

A message names no job. It means "claim the oldest job in this lane", so losing or repeating one
does no harm: the job table is the truth, and the sweeper replaces missing messages.
"""

from typing import Literal
from urllib.parse import quote, urlsplit

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError
from redis.connection import parse_url

from kmeans_jobs.connection import key
from kmeans_jobs.settings import Settings

Lane = Literal["small", "large"]
LANES: tuple[Lane, ...] = ("small", "large")
TASK_NAME = "kmeans.run_next_job"


def queue_name(lane: Lane) -> str:
    return key("messages", lane)


def create_celery(settings: Settings) -> Celery:
    app = Celery("kmeans", set_as_current=False, fixups=[])
    app.conf.update(
        **_broker(settings.redis_url),
        broker_transport_options={
            "ack_emulation": False,
            "max_retries": 0,
            "socket_timeout": settings.redis_timeout,
            "socket_connect_timeout": settings.redis_timeout,
        },
        broker_pool_limit=settings.api_threads,
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
    )
    return app


def wake(app: Celery, lane: Lane) -> bool:
    """Send one message. False if Redis did not take it."""
    try:
        app.send_task(TASK_NAME, (lane,), queue=queue_name(lane), ignore_result=True, declare=())
    except (KombuError, RedisError, OSError):
        return False
    return True


def _broker(url: str) -> dict[str, object]:
    """Translate a URL in redis-py's spelling into Celery's."""
    parts = urlsplit(url)
    options = parse_url(url)  # type: ignore[no-untyped-call]
    login = ":".join(quote(options.get(name, ""), safe="") for name in ("username", "password"))
    database = options.get("db", 0)
    if parts.scheme == "unix":
        url = f"redis+socket://{login}@{parts.path}?virtual_host={database}"
    else:
        url = f"redis://{login}@{parts.netloc.rpartition('@')[2]}/{database}"
    # Celery's own default for TLS is to trust any certificate.
    tls = {"ssl_cert_reqs": "required"} | {k: v for k, v in options.items() if k.startswith("ssl_")}
    # Not `broker_url`, which another program's CELERY_BROKER_URL would override.
    return {
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_use_ssl": parts.scheme == "rediss" and tls,
    }
