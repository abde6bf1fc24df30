"""What a command saves of a job, besides printing it."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

if TYPE_CHECKING:
    from kmeans_client import Client, Job


@dataclass(frozen=True)
class Outputs:
    labels: Path | None
    report: Path | None
    plot: Path | None
    elbow: Path | None
    save_model: str | None

    def check(self, source: Path | bytes, *, sweeps: bool, waits: bool) -> None:
        """Refuse, before the job is sent, what could not be done after it."""
        if any(astuple(self)) and not waits:
            raise click.UsageError("With --no-wait, fetch the results later with `kmeans show`.")
        if self.elbow and not sweeps:
            raise click.UsageError("--elbow draws SSE against k, so leave out --k.")
        for path in filter(None, (self.labels, self.report, self.plot, self.elbow)):
            if isinstance(source, Path) and path.exists() and path.samefile(source):
                raise click.UsageError(f"Writing {path} would overwrite the input.")

    def write(self, client: Client, job: Job) -> None:
        try:
            if self.labels:
                self.labels.write_bytes(client.labels_csv(job))
            if self.report:
                self.report.write_bytes(client.report(job))
            if self.plot:
                self.plot.write_bytes(client.plot(job, "clusters", _format(self.plot)))
            if self.elbow:
                self.elbow.write_bytes(client.plot(job, "elbow", _format(self.elbow)))
            if self.save_model:
                client.save_model(self.save_model, job)
        except Exception:
            click.echo(f"The job is kept; try again with `kmeans show {job.id}`.", err=True)
            raise


def _format(path: Path) -> Literal["png", "svg"]:
    return "svg" if path.suffix.lower() == ".svg" else "png"
