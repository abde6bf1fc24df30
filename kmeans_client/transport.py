"""HTTP with retries. Every request that the client makes is safe to repeat."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import msgspec
import urllib3

from kmeans_client.documents import Problem
from kmeans_client.errors import ApiError, KMeansError, UnreachableError

CHUNK_BYTES = 1 << 20
POOL_SIZE = 32
# Before any answer has come, a refused connection is more likely a wrong URL than a restart.
FIRST_CONTACT_RETRIES = 4


@dataclass(frozen=True)
class Payload:
    """A request's body, in parts so that a large array is not copied, and its query string."""

    media_type: str = ""
    parts: Sequence[bytes | memoryview] = ()
    query: Mapping[str, object] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))


class _Retry(urllib3.Retry):
    def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
        """Back off even under Retry-After, whose one second would use up the tries too soon."""
        asked = self.get_retry_after(response) if response else None
        time.sleep(max(asked or 0, self.get_backoff_time()))


class Transport:
    def __init__(self, url: str, api_key: str, timeout: float, retries: int) -> None:
        if not (api_key.isascii() and api_key.isprintable()):
            raise KMeansError("The API key has a character that is not printable ASCII.")
        self._url = (url if "://" in url else f"http://{url}").rstrip("/")
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._timeout = timeout
        self._pool = urllib3.PoolManager(maxsize=POOL_SIZE)
        self._retry = _Retry(
            total=retries,
            connect=FIRST_CONTACT_RETRIES,
            redirect=False,
            allowed_methods=None,
            status_forcelist=(408, 429, 502, 503, 504),
            raise_on_status=False,
            backoff_factor=0.25,
            backoff_max=8,
            backoff_jitter=0.1,
        )

    def request(
        self,
        method: str,
        path: str,
        payload: Payload | None = None,
        *,
        headers: Mapping[str, str] | None = None,
        wait: int = 0,
        retry: bool = True,
    ) -> urllib3.BaseHTTPResponse:
        """`wait` is the seconds for which the service may hold its answer until the job ends."""
        payload = payload or Payload()
        query = urlencode({name: v for name, v in payload.query.items() if v is not None})
        try:
            response = self._pool.request(
                method,
                f"{self._url}{path}?{query}".removesuffix("?"),
                body=_chunks(payload.parts) or None,
                headers={**self._headers, **_headers(payload, wait), **(headers or {})},
                timeout=self._timeout + wait,
                retries=self._retry if retry else False,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as error:
            raise UnreachableError(f"No answer from {self._url}: {_root_cause(error)}") from error
        self._retry.connect = None
        if response.status >= 300 and not _deleted_by_earlier_try(method, response):
            raise _refusal(response)
        return response

    def close(self) -> None:
        self._pool.clear()


def _headers(payload: Payload, wait: int) -> dict[str, str]:
    headers = {"Prefer": f"wait={wait}"} if wait else {}
    if payload.media_type:
        headers["Content-Type"] = payload.media_type
        headers["Content-Length"] = str(payload.size)
    return headers


def _chunks(parts: Sequence[bytes | memoryview]) -> list[Any]:
    """A list can be sent again, and the timeout applies to each piece, not to the whole upload."""
    views = [memoryview(part) for part in parts]
    return [v[at : at + CHUNK_BYTES] for v in views for at in range(0, len(v), CHUNK_BYTES)]


def _deleted_by_earlier_try(method: str, response: urllib3.BaseHTTPResponse) -> bool:
    retried = bool(response.retries and response.retries.history)
    return method == "DELETE" and response.status == 404 and retried


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error


def _refusal(response: urllib3.BaseHTTPResponse) -> ApiError:
    try:
        problem = msgspec.json.decode(response.data, type=Problem)
    except msgspec.DecodeError:  # Such as a proxy's error page.
        problem = Problem(detail=f"The server answered {response.status} {response.reason}.")
    return ApiError(problem.detail, response.status, problem.errors)
