"""What a command prints and saves of a job."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from kmeans_cli import printing

if TYPE_CHECKING:
    from kmeans_client import Client, Job

STANDARD_OUTPUT = Path("-")


@dataclass(frozen=True)
class Outputs:
    labels: Path | None
    report: Path | None
    plot: Path | None
    elbow: Path | None
    save_model: str | None
    as_json: bool

    def check(self, source: Path | bytes, *, sweeps: bool, waits: bool) -> None:
        """Refuse, before the job is sent, what could not be done after it."""
        paths = list(filter(None, (self.labels, self.report, self.plot, self.elbow)))
        if (paths or self.save_model) and not waits:
            raise click.UsageError("With --no-wait, fetch the results later with `kmeans show`.")
        if self.elbow and not sweeps:
            raise click.UsageError("--elbow draws SSE against k, so leave out --k.")
        for path in paths:
            if isinstance(source, Path) and path.exists() and path.samefile(source):
                raise click.UsageError(f"Writing {path} would overwrite the input.")

    def deliver(self, client: Client, job: Job) -> None:
        self._save(client, job)
        if STANDARD_OUTPUT not in (self.labels, self.report):
            click.echo(client.job_json(job).strip() if self.as_json else printing.job_text(job))
        for warning in job.warnings:
            click.echo(f"Warning: {printing.printable(warning.detail)}", err=True)

    def _save(self, client: Client, job: Job) -> None:
        try:
            if self.labels:
                _write(self.labels, client.labels_csv(job))
            if self.report:
                _write(self.report, client.report(job))
            if self.plot:
                _write(self.plot, client.plot(job, "clusters", _format(self.plot)))
            if self.elbow:
                _write(self.elbow, client.plot(job, "elbow", _format(self.elbow)))
            if self.save_model:
                client.save_model(self.save_model, job)
        except BrokenPipeError:
            raise
        except Exception:
            click.echo(f"The job is kept; try again with `kmeans show {job.id}`.", err=True)
            raise


def _write(path: Path, content: bytes) -> None:
    with click.open_file(path, "wb") as file:
        file.write(content)


def _format(path: Path) -> Literal["png", "svg"]:
    return "svg" if path.suffix.lower() == ".svg" else "png"
