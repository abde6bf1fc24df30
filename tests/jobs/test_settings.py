import re
from pathlib import Path

import pytest

from kmeans_jobs.queue import create_celery
from kmeans_jobs.settings import Settings, SettingsError, load_settings
from worker.capacity import plan


def test_keys_are_comma_separated_and_never_shown(monkeypatch):
    monkeypatch.setenv("KMEANS_API_KEYS", " first, second ,")
    monkeypatch.setenv("KMEANS_REDIS_URL", "redis://:hunter2@localhost")
    settings = load_settings()
    assert settings.api_keys == ("first", "second")
    assert not re.search("first|hunter2", repr(settings))


def test_a_bad_setting_is_named_without_its_value(monkeypatch):
    monkeypatch.setenv("KMEANS_REDIS_URL", "http://:hunter2@localhost")
    with pytest.raises(SettingsError, match="KMEANS_REDIS_URL") as error:
        load_settings()
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "example.test"])
def test_a_wide_bind_needs_keys_or_an_explicit_choice(host):
    with pytest.raises(SettingsError, match="KMEANS_API_KEYS"):
        Settings(host=host).check_bind()
    Settings(host=host, api_keys="a").check_bind()
    Settings(host=host, auth="off").check_bind()


def test_the_default_limits_admit_five_million_rows_of_32_floats():
    settings, cells = Settings(), 5_000_000 * 32
    assert cells <= settings.max_cells
    assert 4 * cells < min(settings.max_body_bytes, settings.max_stored_bytes / 2)
    assert cells * 1000 * 3 <= settings.max_work


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    documented = set(re.findall(r"^\| `KMEANS_(\w+)`", page, re.MULTILINE))
    assert documented == {name.upper() for name in Settings.model_fields}


def test_processes_times_threads_fit_the_cores():
    for cores in range(1, 130):
        capacity = plan(Settings(), cores)
        large, small = capacity.processes["large"] * capacity.threads, capacity.processes["small"]
        if cores < 4:
            assert (large, small) == (cores, 1)
        else:
            assert 0.7 * cores <= large + small <= cores


def test_the_broker_verifies_certificates_and_ignores_another_programs_url(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "amqp://localhost")
    url = "rediss://me:p%40ss%2F@localhost:7000/3?ssl_ca_certs=/ca.pem"
    broker = create_celery(Settings(redis_url=url)).connection_for_write()
    assert (broker.userid, broker.password, broker.port) == ("me", "p@ss/", 7000)
    assert (broker.transport_cls, broker.virtual_host) == ("redis", "3")
    assert broker.ssl == {"ssl_cert_reqs": "required", "ssl_ca_certs": "/ca.pem"}
