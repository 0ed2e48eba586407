"""Users' text stays text in whatever is written, and a file is written whole or not at all."""

import csv
import json
import zipfile

import polars as pl
import pytest

from ja_solver import InputError, Profile, aggregate, save
from ja_solver.formats import save_table, writing
from ja_solver.formats.saving import save_frame
from ja_solver.formats.tables import read_table
from ja_solver.report import Table

RUNNABLE = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "'=1", "{=1}"]
OTHERS = ["-3", "1e-07", "007", 'a,"b"', "two\nlines", "http://example.org", "<r><t>x</t></r>", "größe"]
NAMES = ["<script>&", r"\input{x} 5% $a_b$", "\x1b[2Jwiped\u202e", "[red]x"]
RESULT = aggregate(Profile.from_rankings([NAMES]))


@pytest.mark.parametrize("extension", [".csv", ".tsv", ".xlsx", ".xlsx.gz", ".parquet"])
def test_a_saved_table_gives_its_text_back(extension, tmp_path):
    save_table(Table(["=name", "n"], [[text, 1] for text in RUNNABLE + OTHERS]), path := tmp_path / f"t{extension}")
    sheet, texts = read_table(path), [text.strip() for text in RUNNABLE + OTHERS]
    if "xlsx" in extension:
        # A workbook needs no guard, so a reader cannot tell an apostrophe of the user's own from one.
        texts[RUNNABLE.index("'=1")] = "=1"
    assert (sheet.header, [text.strip() for text in sheet.text(0)]) == (["=name", "n"], texts)


def test_no_spreadsheet_runs_a_cell(tmp_path):
    column = pl.Series([*RUNNABLE[:-1], "-3"])
    save_frame(["=title"], [column.cast(pl.Categorical)], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["'=title", *(f"'{text}" for text in RUNNABLE[:-1]), "-3"]
    save_table(Table(["=title"], [[text] for text in RUNNABLE + OTHERS]), tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        sheet, strings = (book.read(f"xl/{name}.xml").decode() for name in ("worksheets/sheet1", "sharedStrings"))
    assert ("<f" in sheet, "hyperlink" in sheet, "<r>" in strings) == (False, False, False)


@pytest.mark.parametrize(
    ("extension", "present", "absent"),
    [
        (".txt", [r"\x1b[2Jwiped\u202e", "[red]x"], []),
        (".html", ["&lt;script&gt;&amp;"], ["<script"]),
        (".tex", [r"\textbackslash{}input\{x\} 5\% \$a\_b\$", r"\textless{}script\textgreater{}\&"], [r"\input"]),
    ],
)
def test_names_are_no_markup(extension, present, absent, tmp_path):
    save(RESULT, path := tmp_path / f"out{extension}")
    text = path.read_text("utf-8").replace("\\" * 2, "\\").replace(r"\textbackslash{}" * 2, r"\textbackslash{}")
    assert [part for part in present if part not in text] == []
    assert [part for part in [*absent, "\x1b", "\u202e"] if part in text] == []


def test_json_has_the_names_as_they_are(tmp_path):
    save(RESULT, tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["rankings"] == [NAMES]


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    def interrupted():
        with writing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    with pytest.raises(InputError, match="characters in a workbook's cell"):
        save_table(Table(["x"], [["x" * 40_000]]), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(("name", "message"), [("out.cvs", "Choose from: .csv"), ("gone/out.csv", "no such folder")])
def test_a_bad_output_gets_its_cause(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        save(RESULT, tmp_path / name)
