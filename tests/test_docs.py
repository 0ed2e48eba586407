"""The manual's `console` and `pycon` examples run, in order, and print what they show. `...` stands for any text."""

import doctest
import json
import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

import ja_solver
from ja_solver.cli import cli
from ja_solver.formats.loading import SUFFIXES
from ja_solver.model.agenda import KEYS
from ja_solver.rules import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ (?:uv run )?(ja|cat) (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
CHECKER = doctest.OutputChecker()


@pytest.fixture(autouse=True)
def _keeping_the_registries():
    """The pages register rules and axioms of their own."""
    with patch.dict(ja_solver.RULES), patch.dict(ja_solver.AXIOMS):
        yield


def first_cells(page):
    """The code that stands in the first cell of any row of the page's tables."""
    cells = re.findall(r"^\| (.*?) \|", (ROOT / "docs" / page).read_text("utf-8"), re.MULTILINE)
    return {code for cell in cells for code in re.findall("`(.+?)`", cell)}


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name)
def test_examples_print_what_they_show(page, ja, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
            continue
        for program, command, shown in COMMAND.findall(block):
            if program == "cat":
                assert CHECKER.check_output(shown, Path(command).read_text("utf-8"), FLAGS), command
                continue
            result = ja(*shlex.split(command, comments=True))
            printed = result.stderr if shown.startswith("Error") else result.stdout
            assert (result.exit_code == 2) == shown.startswith("Error"), result.stderr
            assert not shown.strip() or CHECKER.check_output(shown, printed, FLAGS), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_rules_page_has_the_rules_of_the_registry():
    assert {code for code in first_cells("rules.md") if ":" not in code} == set(BUILT_IN)
    assert f"all {len(BUILT_IN)}." in (ROOT / "docs" / "aggregation.md").read_text("utf-8")


def test_the_formats_page_has_every_extension_and_key():
    assert {*SUFFIXES, *KEYS} - first_cells("formats.md") == set()


def test_the_reference_has_every_command_and_name():
    listed = {re.match(r"(?:ja )?([\w-]*)", code)[1] for code in first_cells("reference.md")}
    assert {*cli.list_commands(None), *ja_solver.__all__} - listed == set()


@pytest.mark.parametrize("file", ["doctrinal.toml", "venues.toml", "clusters.toml"])
@pytest.mark.parametrize("command", [["aggregate"], ["check"], ["accepts", "true"]], ids=lambda command: command[0])
def test_the_reference_has_every_json_key(ja, examples, command, file):
    keys = json.loads(ja(command[0], examples / file, *command[1:], "--json").stdout)
    assert set(keys) - first_cells("reference.md") == set()
