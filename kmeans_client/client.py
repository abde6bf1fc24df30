"""One method for each thing that the service does."""

from __future__ import annotations

import io
import math
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Literal, Self, TypeVar, Unpack
from urllib.parse import quote

import msgspec

from kmeans_client import payloads, verdicts
from kmeans_client.documents import Job, JobSummary, Model, ModelSummary, Status, SucceededJob
from kmeans_client.errors import JobError, KMeansError
from kmeans_client.options import FileOptions, JobOptions, ScoreOptions
from kmeans_client.payloads import ARROW, CSV, JSON, NPY, Data
from kmeans_client.transport import Payload, Transport
from kmeans_client.verdicts import Anomalies, Prediction, TrainingAnomalies

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from urllib3 import BaseHTTPResponse

DEFAULT_URL = "http://127.0.0.1:8000"
JOB_ID = re.compile(r"[0-9a-f]{24}")
LONG_POLL_SECONDS = 30
PROGRESS_SECONDS = 1
NPY_FROM_BYTES = 16_000

JobOrId = JobSummary | str
JobOrModel = JobSummary | ModelSummary | str
OnProgress = Callable[[Job], object]
Document = TypeVar("Document")


class Client:
    """A connection to the service, safe to share between threads.

    `url` and `api_key` default to KMEANS_URL and KMEANS_API_KEY. A request that gets no answer for
    `timeout` seconds, or a 429 or 503, is tried up to `retries` more times.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = 120,
        retries: int = 20,
    ) -> None:
        url = url or os.environ.get("KMEANS_URL") or DEFAULT_URL
        api_key = os.environ.get("KMEANS_API_KEY", "") if api_key is None else api_key
        self._transport = Transport(url, api_key.strip(), timeout, retries)
        self._request = self._transport.request

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def is_ready(self) -> bool:
        """Whether a job would start now. Asks once."""
        try:
            return self._request("GET", "/readyz", retry=False).status == 200
        except KMeansError:
            return False

    def cluster(
        self,
        data: Data,
        k: int | None = None,
        *,
        on_progress: OnProgress | None = None,
        idempotency_key: str | None = None,
        **options: Unpack[JobOptions],
    ) -> SucceededJob:
        """Submit a job and wait for it. Without `k`, the service recommends one."""
        wait = PROGRESS_SECONDS if on_progress else LONG_POLL_SECONDS
        job = self.submit(data, k, wait=wait, idempotency_key=idempotency_key, **options)
        return self.wait(job, on_progress=on_progress)

    def submit(
        self,
        data: Data,
        k: int | None = None,
        *,
        wait: int = 0,
        idempotency_key: str | None = None,
        **options: Unpack[JobOptions],
    ) -> Job:
        """Return as soon as the job is stored, or give it up to `wait` seconds to end."""
        payload = payloads.encode(data, {"k": k, **options}, keep_name=True)
        headers = {"Idempotency-Key": idempotency_key or os.urandom(16).hex()}
        return _decode(self._request("POST", "/v1/jobs", payload, headers=headers, wait=wait), Job)

    def job(self, job: JobOrId, *, wait: int = 0) -> Job:
        return _decode(self._request("GET", _job_path(job), wait=wait), Job)

    def job_json(self, job: JobOrId) -> bytes:
        """The job exactly as the service writes it."""
        return self._request("GET", _job_path(job)).data

    def wait(
        self, job: JobOrId, timeout: float = math.inf, *, on_progress: OnProgress | None = None
    ) -> SucceededJob:
        """Raises JobError if the job fails or is cancelled; after TimeoutError it runs on."""
        deadline = time.monotonic() + timeout
        longest = PROGRESS_SECONDS if on_progress else LONG_POLL_SECONDS
        current = job if isinstance(job, Job) else self.job(job)
        while True:
            if on_progress:
                on_progress(current)
            if current.ended:
                return _succeeded(current)
            asked = time.monotonic()
            if asked >= deadline:
                raise TimeoutError(f"Job {current.id} is still {current.status} after {timeout} s.")
            current = self.job(current, wait=math.ceil(min(longest, deadline - asked)))
            if not current.ended:  # A service with no room for another long poll answers at once.
                time.sleep(max(0, min(asked + PROGRESS_SECONDS, deadline) - time.monotonic()))

    def jobs(self, status: Status | None = None) -> Iterator[JobSummary]:
        """Newest first; fetches further pages as they are needed."""
        return self._listed("jobs", JobSummary, status=status)

    def cancel(self, job: JobOrId) -> Job:
        return _decode(self._request("POST", f"{_job_path(job)}/cancel"), Job)

    def delete(self, target: JobOrModel) -> None:
        self._request("DELETE", _path(target))

    def labels(self, job: JobOrId) -> NDArray[np.int32]:
        """The cluster of each input row, in input order."""
        import numpy as np

        labels: NDArray[np.int32] = np.load(io.BytesIO(self._labels(job, NPY)))
        return labels

    def labels_csv(self, job: JobOrId) -> bytes:
        """The labels, beside the table's id column if it has one."""
        return self._labels(job, CSV)

    def predict(self, target: JobOrModel, data: Data, **options: Unpack[FileOptions]) -> Prediction:
        return verdicts.decode(self._score(target, "predict", data, options), Prediction)

    def predict_csv(self, target: JobOrModel, data: Data, **options: Unpack[FileOptions]) -> bytes:
        return self._score(target, "predict", data, options, CSV).data

    def anomalies(
        self, target: JobOrModel, data: Data, **options: Unpack[ScoreOptions]
    ) -> Anomalies:
        return verdicts.decode(self._score(target, "anomalies", data, options), Anomalies)

    def anomalies_csv(
        self, target: JobOrModel, data: Data, **options: Unpack[ScoreOptions]
    ) -> bytes:
        return self._score(target, "anomalies", data, options, CSV).data

    def training_anomalies(self, job: JobOrId, limit: int | None = None) -> TrainingAnomalies:
        """The most anomalous of the job's own rows, worst first."""
        query = Payload(query={"limit": limit})
        response = self._request("GET", f"{_job_path(job)}/anomalies", query)
        return verdicts.decode(response, TrainingAnomalies)

    def plot(
        self,
        job: JobOrId,
        kind: Literal["clusters", "elbow"] = "clusters",
        format: Literal["png", "svg"] = "png",
    ) -> bytes:
        return self._request("GET", f"{_job_path(job)}/plots/{kind}.{format}").data

    def report(self, job: JobOrId) -> bytes:
        """One self-contained HTML page."""
        return self._request("GET", f"{_job_path(job)}/report").data

    def save_model(self, name: str, job: JobOrId) -> Model:
        """Keep the job's model under `name` with no expiry, in place of any earlier one."""
        payload = payloads.as_json({"job_id": _id(job)})
        return _decode(self._request("PUT", _model_path(name), payload), Model)

    def model(self, name: str) -> Model:
        return _decode(self._request("GET", _model_path(name)), Model)

    def models(self) -> Iterator[ModelSummary]:
        return self._listed("models", ModelSummary)

    def _listed(self, resource: str, kind: type[Document], **query: object) -> Iterator[Document]:
        while True:
            page = _decode(self._request("GET", f"/v1/{resource}", Payload(query=query)), dict)
            yield from (msgspec.convert(item, kind) for item in page[resource])
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]

    def _labels(self, job: JobOrId, media_type: str) -> bytes:
        return self._request("GET", f"{_job_path(job)}/labels", headers={"Accept": media_type}).data

    def _score(
        self,
        target: JobOrModel,
        route: str,
        data: Data,
        options: Mapping[str, object],
        accept: str | None = None,
    ) -> BaseHTTPResponse:
        payload = payloads.encode(data, options)
        headers = {"Accept": accept or _answer_type(payload, options)}
        return self._request("POST", f"{_path(target)}/{route}", payload, headers=headers)


def _answer_type(payload: Payload, options: Mapping[str, object]) -> str:
    """npy is quicker for many rows, but only JSON holds contributions and skipped lines."""
    many = payload.media_type in (NPY, ARROW) and payload.size >= NPY_FROM_BYTES
    return NPY if many and not options.get("explain") else JSON


def _decode(response: BaseHTTPResponse, kind: type[Document]) -> Document:
    try:
        return msgspec.json.decode(response.data, type=kind)
    except msgspec.DecodeError as error:
        raise KMeansError(f"The answer is not the k-means service's: {error}") from None


def _succeeded(job: Job) -> SucceededJob:
    if job.status == "cancelled":
        raise JobError(f"Job {job.id} was cancelled.", job)
    if job.error:
        raise JobError(f"Job {job.id} failed: {job.error.detail}", job)
    return SucceededJob(**msgspec.structs.asdict(job))


def _id(job: JobOrId) -> str:
    return job if isinstance(job, str) else job.id


def _job_path(job: JobOrId) -> str:
    return f"/v1/jobs/{quote(_id(job), safe='')}"


def _model_path(name: str) -> str:
    return f"/v1/models/{quote(name, safe='')}"


def _path(target: JobOrModel) -> str:
    if isinstance(target, ModelSummary):
        return _model_path(target.name)
    if isinstance(target, str) and not JOB_ID.fullmatch(target):
        return _model_path(target)
    return _job_path(target)
