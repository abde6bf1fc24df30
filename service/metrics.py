"""The census as Prometheus metrics."""

from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.metrics_core import Metric
from prometheus_client.registry import Collector

from kmeans_jobs.census import Figures
from kmeans_jobs.record import ENDED
from kmeans_jobs.settings import Settings

FINITE_BUCKETS = 25  # up to 2^24 ms, nearly five hours
ALL_BUCKETS = 64


class FiguresCollector(Collector):
    def __init__(self, figures: Figures, settings: Settings) -> None:
        self._figures, self._settings = figures, settings

    def collect(self) -> Iterator[Metric]:
        figures, stats = self._figures, self._figures.stats
        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield _labelled(
            gauge("kmeans_queue_depth", "Jobs waiting.", labels=["lane"]), figures.queued
        )
        yield _labelled(
            gauge("kmeans_queue_age_seconds", "Age of the oldest waiting job.", labels=["lane"]),
            figures.oldest_seconds,
        )
        yield gauge("kmeans_jobs_running", "Jobs under a lease.", figures.running)
        yield gauge("kmeans_workers", "Workers that have reported in lately.", figures.workers)
        yield gauge("kmeans_stored_bytes", "Bytes held or reserved.", stats.get("stored_bytes", 0))
        yield gauge("kmeans_stored_bytes_limit", "The quota.", self._settings.max_stored_bytes)
        yield counter("kmeans_jobs_submitted", "Jobs accepted.", stats.get("submitted", 0))
        yield counter(
            "kmeans_job_retries", "Jobs requeued from a lost worker.", stats.get("retries", 0)
        )
        yield _labelled(
            counter("kmeans_jobs_ended", "Jobs ended.", labels=["status"]),
            {status: stats.get(f"ended:{status}", 0) for status in ENDED},
        )
        yield _histogram(stats, "wait", "From submission to the first start.")
        yield _histogram(stats, "run", "From the last start to the end.")


def _labelled(
    family: GaugeMetricFamily | CounterMetricFamily, values: Mapping[Any, float]
) -> Metric:
    for label, value in values.items():
        family.add_metric([label], value)
    return family


def _histogram(stats: Mapping[str, int], name: str, description: str) -> Metric:
    counts = list(accumulate(stats.get(f"{name}:{i}", 0) for i in range(ALL_BUCKETS)))
    buckets = [(str(2**i / 1000), counts[i]) for i in range(FINITE_BUCKETS)]
    return HistogramMetricFamily(
        f"kmeans_job_{name}_seconds",
        description,
        buckets=[*buckets, ("+Inf", counts[-1])],
        sum_value=stats.get(f"{name}:sum", 0) / 1000,
    )
