"""The manual's `console` and `pycon` examples run, in order, and print what they show. `...` stands for any text."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from ja_solver import RULES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name)
def test_examples_print_what_they_show(page, ja, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, rules = {}, dict(RULES)
    try:
        for language, block in BLOCK.findall(page.read_text("utf-8")):
            if language == "pycon":
                test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
                assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
                names = test.globs
                continue
            for command, shown in re.findall(r"^\$ (?:uv run )?ja (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                result = ja(*shlex.split(command, comments=True))
                printed = result.stderr if shown.startswith("Error") else result.stdout
                assert (result.exit_code == 2) == shown.startswith("Error"), result.stderr
                assert not shown.strip() or doctest.OutputChecker().check_output(shown, printed, FLAGS), printed
    finally:
        RULES.clear()
        RULES.update(rules)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
