"""The entry point. Each command imports what it needs when it runs, so `--help` is instant."""

import click

from kmeans_cli import client_commands, server_commands


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="kmeans-service")
def main() -> None:
    """K-means clustering and anomaly scoring over HTTP.

    Start the service with `kmeans serve`, then try `kmeans cluster FILE`.
    """


for group in (server_commands.commands, client_commands.commands):
    main.commands.update(group.commands)
