"""What the client raises."""

from collections.abc import Sequence

from kmeans_client.documents import Fault, Job


class KMeansError(Exception):
    """The base of this package's errors. `detail` names the cause."""

    def __init__(self, detail: str, *_facts: object) -> None:
        self.detail = detail  # BaseException keeps every argument, so subclasses can be pickled.

    def __str__(self) -> str:
        return self.detail


class UnreachableError(KMeansError):
    """No answer came, even after the retries."""


class ApiError(KMeansError):
    """The service refused a request. For a 422, `errors` points at each option or cell."""

    def __init__(self, detail: str, status: int, errors: Sequence[Fault] = ()) -> None:
        super().__init__(detail)
        self.status = status
        self.errors = list(errors)

    def __str__(self) -> str:
        unsaid = [fault.detail for fault in self.errors if fault.detail not in self.detail]
        return "\n".join([self.detail, *unsaid])


class JobError(KMeansError):
    """A job that was waited for failed or was cancelled."""

    def __init__(self, detail: str, job: Job) -> None:
        super().__init__(detail)
        self.job = job
