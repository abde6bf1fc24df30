"""What can be checked of the pins and the compose file without a network or a Docker engine."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from kmeans_cli.embedded_redis import DURABLE
from tests.stack import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
RUNTIME = PROJECT["project"]["dependencies"]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("requirements.txt", RUNTIME),
        ("requirements-dev.txt", RUNTIME + PROJECT["dependency-groups"]["dev"]),
    ],
)
def test_the_pins_satisfy_pyproject(file, wanted):
    lines = [line.split(" ;")[0] for line in (ROOT / file).read_text().splitlines()]
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for requirement in map(Requirement, wanted):
        pinned = pins.get(canonicalize_name(requirement.name))
        assert pinned, f"{requirement} is not pinned: run scripts/pin"
        assert pinned in requirement.specifier


def test_compose_publishes_only_the_api_and_only_on_loopback():
    ports = {name: s["ports"] for name, s in COMPOSE["services"].items() if "ports" in s}
    assert list(ports) == ["api"]
    assert all(port.startswith("127.0.0.1:") for port in ports["api"])
    [network] = COMPOSE["services"]["redis"]["networks"]
    assert COMPOSE["networks"][network]["internal"]


def test_compose_runs_redis_as_durably_as_serve_does():
    _, *words = COMPOSE["services"]["redis"]["command"]
    flags = dict(zip(words[::2], words[1::2], strict=True))
    assert {name: flags[f"--{name}"] for name in DURABLE} == DURABLE
