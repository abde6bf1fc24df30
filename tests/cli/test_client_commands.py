import csv
import json
import os
import pty
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from kmeans_cli.main import main
from kmeans_client import Client
from tests.stack import environment, wait_until

KMEANS = [sys.executable, "-m", "kmeans_cli"]
TABLE = "name,a,b\nu,0,0\nv,0,2\nw,2,0\nx,2,2\ny,10,20\nz,12,20\n"


@pytest.fixture
def kmeans(stack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE)

    def run(line, status=0, stdin=None):
        env = {"KMEANS_URL": stack.url}
        result = CliRunner().invoke(main, line, stdin, env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def column(text, name):
    return [row[name] for row in csv.DictReader(text.splitlines())]


def test_cluster_prints_the_clusters_and_writes_the_files(kmeans, tmp_path):
    printed = kmeans("cluster t.csv --k 2 --labels l.csv --report r.html --plot p.svg")
    assert "Left out: name" in printed.stdout
    assert [line.split() for line in printed.stdout.splitlines()[-3:]] == [
        ["cluster", "size", "a", "b"],
        ["0", "4", "1.00", "1.00"],
        ["1", "2", "11.00", "20.00"],
    ]
    assert "\x1b" not in printed.output
    assert column((tmp_path / "l.csv").read_text(), "label") == list("000011")
    assert "<html" in (tmp_path / "r.html").read_text()
    assert "<svg" in (tmp_path / "p.svg").read_text()


def test_json_is_the_job_and_dash_is_standard_input(kmeans, stack):
    job = json.loads(kmeans("cluster - -k 2 --columns b --json", stdin=TABLE).stdout)
    assert job == stack.finished(job["id"])
    assert job["result"]["centroids"] == [[1], [20]]


def test_labels_can_go_down_a_pipe(kmeans):
    assert column(kmeans("cluster t.csv -k 2 --labels -").stdout, "label") == list("000011")


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ("1700000000000 1700000000001 1700000000010", ["1700000000000.500", "1700000000010.000"]),
        ("1e-30 2e-30 9e-30", ["1.5e-30", "9e-30"]),
    ],
)
def test_centroids_are_printed_with_the_digits_that_tell_them_apart(kmeans, values, shown):
    printed = kmeans("cluster - -k 2 --columns x", stdin="\n".join(["x", *values.split()])).stdout
    assert [line.split()[-1] for line in printed.splitlines()[-2:]] == shown


def test_a_column_name_cannot_send_codes_to_the_terminal(kmeans):
    printed = kmeans("cluster - -k 1", stdin="a\x1b[2Jb,c\x07d\n1.5,x\n2.5,y\n").output
    assert r"a\x1b[2Jb" in printed
    assert r"c\x07d" in printed


def test_rows_are_scored_by_job_or_by_model(kmeans):
    job_id = kmeans("cluster t.csv -k 2 --no-wait").stdout.strip()
    assert "k = 2" in kmeans(f"show {job_id} --wait --save-model cli-test").stdout
    assert "cli-test" in kmeans("models").stdout
    assert job_id in kmeans("jobs --status succeeded --limit 1").stdout
    new = "b,a\n20,11\n400,-400\n"
    for target in (job_id, "cli-test"):
        scored = kmeans(f"anomalies {target} -", stdin=new).stdout
        assert column(scored, "is_anomaly") == ["false", "true"]
        assert column(kmeans(f"predict {target} t.csv").stdout, "label") == list("000011")
        kmeans(f"delete {target}")
        kmeans(f"predict {target} t.csv", status=1)


def test_a_refusal_prints_the_servers_message_and_nothing_else(kmeans, stack):
    problem = stack.http.post(
        "/v1/jobs?k=7", content=TABLE, headers={"Content-Type": "text/csv"}
    ).json()
    printed = kmeans("cluster t.csv --k 7", status=1)
    assert (printed.stdout, printed.stderr) == ("", f"Error: {problem['detail']}\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--labels ./t.csv", "overwrite the input"),
        ("--labels nowhere/l.csv", "nowhere does not exist"),
        ("--plot p.gif", ".png or .svg"),
        ("--k 2 --elbow e.png", "leave out --k"),
        ("--no-wait --labels l.csv", "kmeans show"),
    ],
)
def test_outputs_that_cannot_be_written_are_refused_first(kmeans, tmp_path, options, cause):
    assert cause in kmeans(f"cluster t.csv {options}", status=2).stderr
    assert (tmp_path / "t.csv").read_text() == TABLE


def test_a_terminal_shows_progress_and_ctrl_c_cancels(make_stack, kmeans):
    stack = make_stack(workers=0, api_processes=1)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*KMEANS, "cluster", "t.csv"],
        env=environment(url=stack.url),
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        os.close(terminal)
        with os.fdopen(screen, "rb", buffering=0) as output:
            shown = bytearray()
            wait_until(lambda: shown.extend(output.read(1000)) or b"0%  queued" in shown)
            command.send_signal(signal.SIGINT)
            assert command.wait(30) == 130

    with Client(stack.url) as client:
        assert [job.status for job in client.jobs()] == ["cancelled"]
        waiting = client.submit([1, 2], k=1)
    assert "queued" in kmeans(f"show {waiting.id} --url {stack.url}").stdout
    assert "cancelled" in kmeans(f"cancel {waiting.id} --url {stack.url}").stdout


@pytest.mark.parametrize("line", ["--help", "serve --help", "cluster t.csv -k 2 --labels l.csv"])
def test_commands_load_no_heavy_library(kmeans, stack, line):
    env = {**environment(url=stack.url), "PYTHONPROFILEIMPORTTIME": "1"}
    ended = subprocess.run([*KMEANS, *line.split()], env=env, capture_output=True, check=True)
    loaded = {line.split()[-1] for line in ended.stderr.decode().splitlines()}
    assert "click" in loaded
    assert loaded.isdisjoint({"celery", "flask", "numba", "numpy", "pyarrow", "pydantic", "redis"})
