"""The Python client of the k-means service. It speaks only HTTP; see docs/client.md."""

from kmeans_client.client import Client
from kmeans_client.documents import Job, JobSummary, Model, ModelSummary, Result, SucceededJob
from kmeans_client.errors import ApiError, JobError, KMeansError, UnreachableError
from kmeans_client.verdicts import Anomalies, Prediction, TrainingAnomalies

__all__ = [
    "Anomalies",
    "ApiError",
    "Client",
    "Job",
    "JobError",
    "JobSummary",
    "KMeansError",
    "Model",
    "ModelSummary",
    "Prediction",
    "Result",
    "SucceededJob",
    "TrainingAnomalies",
    "UnreachableError",
]
