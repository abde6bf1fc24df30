"""Runs the `sh` and `python` blocks of the README and the docs against the real service.

A page's blocks run in one empty folder: its shell blocks in one shell, its Python blocks in one
interpreter, whichever language comes first on the page first. A block tagged `bash` is not run.
"""

import os
import shlex
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.stack import ROOT, environment
from tests.views.needs import program

DOCUMENTED_URL = "http://127.0.0.1:8000"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {
    "sh": ["bash", "-euo", "pipefail"],
    "python": [sys.executable],
}


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def scripts(page):
    """One script per language, padded so that an error's line number is the page's."""
    found = {}
    for block in tokens(page):
        if block.type == "fence" and block.info in RUNNERS:
            script = found.get(block.info, "")
            padding = "\n" * (block.map[0] + 1 - script.count("\n"))
            found[block.info] = script + padding + block.content
    return found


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


def run_examples(page, url, folder):
    commands = folder / ".venv" / "bin"
    install_commands(commands)
    env = environment(url=url) | {"PATH": f"{commands}{os.pathsep}{os.environ['PATH']}"}
    for language, script in scripts(page).items():
        path = folder / f"{page.name}-examples"
        path.write_text(script.replace(DOCUMENTED_URL, url), encoding="utf-8")
        assert urlsplit(DOCUMENTED_URL).netloc not in path.read_text(encoding="utf-8")
        done = subprocess.run(
            [*RUNNERS[language], path],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=180,
        )
        assert done.returncode == 0, f"{done.stdout[-2000:]}\n{done.stderr[-3000:]}"


@pytest.mark.parametrize("page", [p for p in PAGES if scripts(p)], ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, stack, tmp_path):
    run_examples(page, stack.url, tmp_path)


@pytest.mark.parametrize(
    ("language", "example", "message"),
    [
        ("sh", f"curl -s {DOCUMENTED_URL}/v1/nothing | cat\ntrue", "404"),
        ("python", "assert 1 == 2", "line 4"),
    ],
)
def test_a_broken_example_is_noticed(language, example, message, stack, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"# Title\n\n```{language}\n{example}\n```\n")
    with pytest.raises(AssertionError, match=message):
        run_examples(page, stack.url, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_files_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or []]
    targets = [urlsplit(link) for t in inline if (link := t.attrGet("href") or t.attrGet("src"))]
    broken = [t.path for t in targets if not t.scheme and not (page.parent / t.path).exists()]
    assert broken == []
