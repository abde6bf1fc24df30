"""`python -m worker`: one host's share of the work, set up from the environment."""

import signal
import sys

from kmeans_jobs.logs import configure_logs
from kmeans_jobs.settings import settings_or_exit


def main() -> None:
    settings = settings_or_exit()
    configure_logs(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    from worker.supervisor import Supervisor  # Slow to import, so after the signals.

    Supervisor(settings).run()


if __name__ == "__main__":
    main()
