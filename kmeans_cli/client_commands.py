"""The commands that talk to a running service."""

from __future__ import annotations

import dataclasses
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kmeans_cli import flags, printing
from kmeans_cli.outputs import Outputs

if TYPE_CHECKING:
    from kmeans_client import Client
    from kmeans_client.documents import Status

commands = click.Group()
STATUSES = ("queued", "running", "succeeded", "failed", "cancelled")


@commands.command()
@flags.table
@flags.job_options
@flags.file_options
@flags.outputs
@click.option("--no-wait", is_flag=True, help="Print the job's id and return at once.")
@flags.connected
def cluster(client: Client, file: Path | bytes, no_wait: bool, **given: Any) -> None:
    """Find the clusters in FILE, and print them.

    FILE is CSV, TSV, xlsx, Parquet, Arrow, npy, JSON or JSON Lines; - reads CSV from standard
    input. Ctrl-C cancels the job.
    """
    outputs = Outputs(
        **{field.name: given.pop(field.name) for field in dataclasses.fields(Outputs)}
    )
    outputs.check(file, sweeps=given["k"] is None, waits=not no_wait)
    job = client.submit(file, **given)
    if no_wait:
        click.echo(client.job_json(job).strip() if outputs.as_json else job.id)
        return
    try:
        with printing.progress_bar() as on_progress:
            job = client.wait(job, on_progress=on_progress)
    except KeyboardInterrupt:
        click.echo(f"\nJob {job.id}: {client.cancel(job).status}.", err=True)
        raise SystemExit(130) from None
    outputs.deliver(client, job)


@commands.command()
@click.argument("job_or_model")
@flags.table
@click.option("--contamination", type=float, help="Share of training rows above the threshold.")
@click.option("--max-distance", type=float, help="Flag by plain distance instead.")
@click.option("--explain", type=int, metavar="N", help="Add the N columns that contribute most.")
@flags.file_options
@flags.connected
def anomalies(client: Client, job_or_model: str, file: Path | bytes, **options: Any) -> None:
    """Score the rows of FILE for anomalies, and print CSV."""
    click.echo(client.anomalies_csv(job_or_model, file, **options), nl=False)


@commands.command()
@click.argument("job_or_model")
@flags.table
@flags.file_options
@flags.connected
def predict(client: Client, job_or_model: str, file: Path | bytes, **options: Any) -> None:
    """Give each row of FILE its nearest cluster, and print CSV."""
    click.echo(client.predict_csv(job_or_model, file, **options), nl=False)


@commands.command()
@click.option("--status", type=click.Choice(STATUSES), help="Only the jobs in this state.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many.")
@flags.as_json
@flags.connected
def jobs(client: Client, status: Status | None, limit: int, as_json: bool) -> None:
    """List jobs, newest first."""
    found = list(itertools.islice(client.jobs(status), limit))
    click.echo(printing.as_json(found) if as_json else printing.job_list(found))


@commands.command()
@click.argument("job_id")
@click.option("--wait", is_flag=True, help="Wait until the job has ended.")
@flags.outputs
@flags.connected
def show(client: Client, job_id: str, wait: bool, **outputs: Any) -> None:
    """Print a job, and fetch its labels, report or plots."""
    job = client.job(job_id)
    if wait:
        with printing.progress_bar() as on_progress:
            job = client.wait(job, on_progress=on_progress)
    Outputs(**outputs).deliver(client, job)


@commands.command()
@click.argument("job_id")
@flags.connected
def cancel(client: Client, job_id: str) -> None:
    """Stop a job."""
    click.echo(f"Job {job_id}: {client.cancel(job_id).status}.")


@commands.command()
@click.argument("job_or_model")
@flags.connected
def delete(client: Client, job_or_model: str) -> None:
    """Remove a job with its data, or a named model."""
    client.delete(job_or_model)


@commands.command()
@flags.as_json
@flags.connected
def models(client: Client, as_json: bool) -> None:
    """List the named models."""
    found = list(client.models())
    click.echo(printing.as_json(found) if as_json else printing.model_list(found))
