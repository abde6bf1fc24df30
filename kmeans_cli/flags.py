"""Options that several client commands share. The service holds the defaults and validates."""

import csv
import functools
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kmeans_cli.printing import printable

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def _all_of(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda c, add: add(c), reversed(decorators), command)


def _names(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    return next(csv.reader([text], skipinitialspace=True)) if text else None


def _header(text: str) -> object:
    return int(text) if text.isdecimal() else click.BOOL(text)


def _table(_context: click.Context, _argument: click.Parameter, path: Path) -> Path | bytes:
    return sys.stdin.buffer.read() if str(path) == "-" else path


def _output(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse now what would otherwise fail after the job has run."""
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist")
    return path


def _picture(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg"):
        raise click.BadParameter("the name must end in .png or .svg")
    return _output(context, option, path)


def _output_option(name: str, metavar: str, what: str, check: Command = _output) -> Decorator:
    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(name, type=kind, metavar=metavar, callback=check, help=f"Write {what}.")


table = click.argument(
    "file",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    callback=_table,
)

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

file_options = _all_of(
    click.option("--delimiter", metavar="CHAR", help="Between the cells of a CSV file."),
    click.option("--decimal", metavar="CHAR", help="The decimal mark: . or ,"),
    click.option("--header", type=_header, metavar="true|false|LINE", help="Where the names are."),
    click.option("--encoding", metavar="NAME", help="Of a text file, such as cp1252."),
    click.option("--sheet", metavar="NAME", help="Of a workbook, or its position."),
)

job_options = _all_of(
    click.option("-k", "--k", type=int, help="Number of clusters.  [default: recommended]"),
    click.option("--k-min", type=int, help="The fewest clusters to try."),
    click.option("--k-max", type=int, help="The most clusters to try."),
    click.option("--columns", metavar="A,B", callback=_names, help="Use only these columns."),
    click.option("--categorical", metavar="A,B", callback=_names, help="One-hot encode these."),
    click.option("--id-column", metavar="NAME", help="Identifies the rows in --labels."),
    click.option("--weight-column", metavar="NAME", help="Holds each row's weight."),
    click.option("--scale", metavar="none|standard", help="standard evens out mixed units."),
    click.option("--metric", metavar="euclidean|cosine", help="cosine compares directions."),
    click.option("--missing", metavar="mean|error", help="What an empty cell gets."),
    click.option("--contamination", type=float, help="Share of rows to call anomalies."),
    click.option("--restarts", type=int, help="Independent starts."),
    click.option("--seed", type=int, help="The same seed gives the same answer."),
    click.option("--max-iter", type=int, help="The most iterations of one run."),
    click.option("--tol", type=float, help="Relative tolerance; 0 runs until no label changes."),
    click.option("--timeout", type=float, metavar="SECONDS", help="How long the job may run."),
    click.option("--ttl", type=float, metavar="SECONDS", help="How long its results are kept."),
)

outputs = _all_of(
    _output_option("--labels", "OUT.csv", "each row's cluster; - prints only that"),
    _output_option("--report", "OUT.html", "a self-contained report"),
    _output_option("--plot", "OUT.png", "a picture of the clusters, PNG or SVG", _picture),
    _output_option("--elbow", "OUT.png", "a picture of SSE against k, PNG or SVG", _picture),
    click.option("--save-model", metavar="NAME", help="Keep the model under this name."),
    as_json,
)


def connected(command: Command) -> Command:
    """Give `command` a client, and turn what goes wrong into a message and exit status 1."""

    @click.option("--url", metavar="URL", help="The service.  [default: KMEANS_URL, or port 8000]")
    @click.option("--api-key", metavar="KEY", help="Safer in KMEANS_API_KEY.")
    @functools.wraps(command)
    def run(url: str | None, api_key: str | None, **arguments: Any) -> None:
        from kmeans_client import Client, KMeansError, UnreachableError

        gc.freeze()  # Collecting the modules at exit would take a seventh of a quick command.
        try:
            with Client(url, api_key) as client:
                command(client, **arguments)
        except BrokenPipeError:
            raise  # As in `| head`, which click ends quietly.
        except UnreachableError as error:
            raise click.ClickException(f"{error}\nIs `kmeans serve` running there?") from None
        except (KMeansError, OSError) as error:
            lines = str(error).split("\n")
            raise click.ClickException("\n".join(map(printable, lines))) from None

    return run
