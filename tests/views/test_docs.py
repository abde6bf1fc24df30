"""Runs the `sh` and `python` blocks of the README and the docs against the real service.

A page's blocks run in order in one empty folder. Each sees the variables that earlier blocks of its
language have set. A block tagged `bash` is not run.
"""

import os
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.stack import ROOT, environment
from tests.views.needs import program

DOCUMENTED_URL = "http://127.0.0.1:8000"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELL = 'set -aeuo pipefail; . "$0"; cd "$PWD"\n{}\n{{ export -p; declare -f; }} > "$0"'


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    return [t for t in tokens(page) if t.type == "fence" and t.info in ("sh", "python")]


def script(page, state):
    """The page's examples as one Python program, in which each keeps its line number.

    The file `state` carries the shell's variables from block to block.
    """
    source = "import subprocess as _shell"
    for block in examples(page):
        source += "\n" * (block.map[0] + 1 - source.count("\n"))
        if block.info == "python":
            source += block.content
        else:
            command = SHELL.format(block.content)
            source += f"_shell.run(['bash', '-c', {command!r}, {str(state)!r}], check=True)"
    return source


def install_commands(folder):
    """What a reader has after `scripts/serve`, and a curl that fails on an HTTP error."""
    commands = {
        "curl": [program("curl"), "--fail-with-body", "--show-error"],
        "kmeans": [sys.executable, "-m", "kmeans_cli"],
        "python": [sys.executable],
        "python3": [sys.executable],
    }
    folder.mkdir(parents=True)
    for name, command in commands.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / name).chmod(0o755)


def run_examples(page, url, parent):
    folder = parent / "reader"
    commands = folder / ".venv" / "bin"
    install_commands(commands)
    (state := parent / "state").touch()
    source = script(page, state).replace(DOCUMENTED_URL, url)
    assert ":8000" not in source, f"Examples reach the service at {DOCUMENTED_URL} only."
    program_path = parent / f"{page.name}.py"
    program_path.write_text(source, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, program_path],
        cwd=folder,
        env=environment(url=url) | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=180,
    )
    assert done.returncode == 0, f"{done.stdout[-2000:]}\n{done.stderr[-3000:]}"


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, stack, tmp_path):
    run_examples(page, stack.url, tmp_path)


@pytest.mark.parametrize(
    ("language", "example", "message"),
    [
        ("sh", f"curl -s {DOCUMENTED_URL}/v1/nothing | cat\ntrue", "returned error: 404"),
        ("python", "assert 1 == 2", "line 4"),
        (
            "sh",
            "a=1\n```\n```python\nopen('b', 'x')\n```\n```sh\nrm b; exit $((a + 6))",
            "status 7",
        ),
    ],
)
def test_a_broken_example_is_noticed(language, example, message, stack, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"# Title\n\n```{language}\n{example}\n```\n")
    with pytest.raises(AssertionError, match=message):
        run_examples(page, stack.url, tmp_path)


def anchors(page):
    """The fragments that lead to the page's headings."""
    titles = [text.content for tag, text in pairwise(tokens(page)) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def leads_somewhere(link, page):
    target = page.parent / link.path if link.path else page
    return target.exists() and (not link.fragment or link.fragment in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_files_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    links = [urlsplit(link) for t in inline if (link := t.attrGet("href") or t.attrGet("src"))]
    assert [to.geturl() for to in links if not (to.scheme or leads_somewhere(to, page))] == []
