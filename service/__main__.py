"""`python -m service`: the API under gunicorn, set up from the environment."""

from kmeans_jobs.logs import configure_logs
from kmeans_jobs.settings import settings_or_exit


def main() -> None:
    settings = settings_or_exit(listening=True)
    configure_logs(settings)
    from service.server import Server  # Slow to import, so after a refusal has had its chance.

    Server(settings).run()


if __name__ == "__main__":
    main()
