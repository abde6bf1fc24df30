"""The service against openapi.yaml."""

import re
import subprocess
import sys

import pytest
import schemathesis
import yaml

from tests.service.samples import blobs
from tests.stack import ROOT

SPEC = ROOT / "openapi.yaml"

# No schema can say that rows must be as wide as each other, or k at most their number.
CONFIGURATION = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "404", "409", "413", "414", "415", "422"]

[checks.negative_data_rejection]
expected-statuses = ["400", "404", "405", "409", "413", "414", "415", "422", "431"]
"""


@pytest.fixture(scope="module")
def document():
    return yaml.safe_load(SPEC.read_text())


def test_the_file_is_what_the_code_generates(stack, document):
    assert stack.http.get("/openapi.json").json() == document, "run scripts/spec"


def test_it_is_valid_and_every_reference_resolves(document):
    schemathesis.openapi.from_dict(document).validate()
    references = re.findall(r"\$ref: '#/components/(\w+)/(\w+)'", SPEC.read_text())
    assert len(references) == SPEC.read_text().count("$ref") > 0
    assert [name for kind, name in references if name not in document["components"][kind]] == []


def test_the_api_browser_takes_its_assets_from_the_service(stack):
    assets = re.findall(r'(?:href|src)="(.*?)"', stack.http.get("/docs").text)
    assert len(assets) == 3
    assert all(asset.startswith("docs/") and stack.http.get(asset).is_success for asset in assets)


def test_generated_requests_meet_no_fault_and_no_mismatch(make_stack, tmp_path):
    stack = make_stack(timeout=5, max_wait=1)

    def fuzz(configuration, *arguments):
        (tmp_path / "schemathesis.toml").write_text(configuration)
        command = [sys.executable, "-m", "schemathesis.cli", "run", SPEC, "--url", stack.url]
        command += ["--seed=1", "--max-examples=10", "--generation-database=none", *arguments]
        command += ["--suppress-health-check=all", "--request-timeout=60"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert re.search(r"\d{3,} generated", done.stdout)

    fuzz(CONFIGURATION)
    # Random ids get no further than a 404, so go round again with a job and a model that exist.
    job_id = stack.run(json={"data": blobs().tolist()})["id"]
    stack.http.put("/v1/models/kept", json={"job_id": job_id}).raise_for_status()
    known = f'[parameters]\n"path.job_id" = "{job_id}"\n"path.name" = "kept"\n'
    fuzz(CONFIGURATION + known, "--exclude-method=DELETE", "--phases=examples,coverage,fuzzing")
