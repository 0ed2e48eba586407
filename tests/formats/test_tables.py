"""The one reader of tables."""

import gzip
from contextlib import nullcontext
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from ja_solver import InputError
from ja_solver.formats import delimited
from ja_solver.formats.tables import read_table

CLEAN = "item,size,label\nCafé Zoë,1,007\nMüller,2,\nGarçon,4,NA\n"
CELLS = [["Café Zoë", "Müller", "Garçon"], ["1", "2", "4"], ["007", None, "NA"]]
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "line ends": CLEAN.replace("\n", "\r\n").replace("\r\n", "\r", 1),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "title": "Survey of 2024,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nBy,Anna\n\n" + CLEAN,
    "group names": "About,Measures,Coding\nITEM,Size,label" + CLEAN[15:],
    "units": CLEAN.replace("label\n", "label\n,(cm),-\n"),
    "totals": CLEAN + "Total,7,\nAverage,2.3,\n",
    "footnotes": CLEAN + "\nSource: our survey\n* measured twice\n",
    "joined files": CLEAN.replace("Garçon", "item,size,label\nGarçon"),
    "comments": "# exported by R, version 4, today\n" + CLEAN,
    "space before a quote": CLEAN.replace(",NA", ', "NA"'),
    "stray separators": CLEAN.replace("NA", "NA,,"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "markdown": "```\n" + CLEAN.replace("label\n", "label\n---,--:,---\n").replace(",", " | ") + "```\n",
}


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", expect=("item", "label")):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, expect)

    return read


def cells(sheet):
    return [sheet.text(sheet.require(name)).to_list() for name in ("item", "size", "label")]


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(read, form, large, monkeypatch):
    if large:
        monkeypatch.setattr(delimited, "SMALL", len(SAVED[form]) // 10 * 7)
    assert cells(read(SAVED[form])) == CELLS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_usual_encoding_packed_or_not(read, encoding):
    data = CLEAN.encode(encoding)
    assert cells(read(data)) == cells(read(gzip.compress(data), "table.CSV.gz")) == CELLS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *(("cp1252", name) for name in ("Håkon", "naïve", "£5", "Müller")),
        ("cp1250", "Łódź, Wałęsa"),
        ("cp1250", "Dvořák, Němec, Růžička"),
        ("cp1251", "Иван"),
    ],
)
def test_a_few_accents_tell_the_code_page(read, encoding, names):
    assert read(f"item\tlabel\n{names}\t1\n".encode(encoding)).text(0).to_list() == [names]


@pytest.mark.parametrize("small", [10, 10**6])
def test_the_size_of_a_file_changes_neither_its_cells_nor_its_errors(read, small, monkeypatch):
    monkeypatch.setattr(delimited, "SMALL", small)
    assert read('item,label\n5" nail,a\nbolt,b\n6" nail,c\n').text(0).to_list() == ['5" nail', "bolt", '6" nail']
    with pytest.raises(InputError, match="row 3 has more cells than the header"):
        read("item,label\na,1\nb,2,5\n")


def test_what_is_skipped_is_said(read):
    assert read(SAVED["export details"]).notes == ("The header is row 4; the rows above it are skipped.",)
    assert read(SAVED["totals"]).notes[0] == "Row 5, 'Total', sums up the others, and is skipped."
    company = read(CLEAN + "Total,3,\n")
    assert (len(company), company.notes) == (
        4,
        ("Row 5, 'Total', is read as data: it does not sum up the rows above.",),
    )


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (",Ann,Bo\nitem,1,2\nlabel,2,1\n", ["", "Ann", "Bo"]),
        ("Title\n,Ann\nx,1\n", ["", "Ann"]),
        ("who,what,how\nitem,x,y\n", ["who", "what", "how"]),
        ("Made,today\n\na,b,c\n1,2,3\n", ["a", "b", "c"]),
        ("a,b,c\n\n1,2,3\n", ["a", "b", "c"]),
        ("a,,c\n1,2,3\n", ["a", "", "c"]),
        ("item\nx\n", ["item"]),
    ],
)
def test_the_header_is_found(read, text, header):
    assert read(text).header == header


@pytest.mark.parametrize("stray", ["note", None])
def test_a_cell_far_out_in_a_workbook_is_refused_unless_it_is_only_formatted(tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["item", "fig"])
        sheet.write("XFD9000", stray, book.add_format({"bold": True}))
    with pytest.raises(InputError, match=r"spans 147,456,000 cells.* stray cell") if stray else nullcontext():
        assert read_table(tmp_path / "book.xlsx").text(0).to_list() == ["fig"]


def test_the_expected_sheet_of_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Read me").write_row(0, 0, ["About", "this"])
        sheet = book.add_worksheet("Data")
        for at, (title, column) in enumerate(
            zip(["Item", "size", "label"], [CELLS[0], [1, 2.0, 4], CELLS[2]], strict=True)
        ):
            sheet.write_column(2, at + 1, [title, *column])
    sheet = read_table(tmp_path / "book.xlsx", ["item"])
    assert (cells(sheet), sheet.where(0, 1)) == (CELLS, "row 4, column 'size'")
    assert sheet.notes == ("Read the sheet 'Data', of Read me, Data.",)


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pd.DataFrame,
        pl.DataFrame,
        lambda c: pd.DataFrame(c).set_index("item"),
        lambda c: list(zip(*c.values(), strict=True)),
    ],
)
def test_frames_keep_their_types(make):
    sheet = read_table(make({"item": [" a", "b", ""], "size": [1.5, np.nan, np.nan]}), ["item", "size"])
    assert [column.to_list() for column in sheet.columns] == [["a", "b"], [1.5, None]]


@pytest.mark.parametrize("distinct", [2, 50])
def test_coded_columns_give_their_cells_back(distinct):
    columns = {name: [str(row % distinct) for row in range(1500)] + [None, name] for name in "ab"} | {"c": ["0"] * 1502}
    ((texts, codes),) = read_table(columns).coded([0, 1, 2])
    assert [[texts[code] for code in column] for column in codes] == list(columns.values())


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["0,5", "1.200", "1.234,5"], ["1/2", "1200", "2469/2"]),
        (["0.5", "1,200"], ["1/2", "1200"]),
        (["1,200,000", "1,200"], ["1200000", "1200"]),
        (["1.200.000", "1.200"], ["1200000", "1200"]),
        (["0.125", "0,5"], ["1/8", "1/2"]),
        (["1 200", "1'200.5", "−3"], ["1200", "2401/2", "-3"]),
        (["€70", "12,50 €"], ["70", "25/2"]),
        (["2/3", "60%", "1E+03"], ["2/3", "3/5", "1000"]),
    ],
)
def test_numbers_as_people_write_them(read, written, numbers):
    counts, unit = read("".join(f"x;{cell}\n" for cell in ["size", *written])).exact(1)
    assert [count * unit for count in counts.tolist()] == list(map(Fraction, numbers))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ('item,size\na,"1\nb,2\n', "row 2 opens a quote"),
        ("item,size\na,1\nb,2,5\nc,3\n", "row 3 has more cells than the header"),
        ("item,size,Size \na,1,2\n", "2 columns are called 'SIZE'"),
        ("item,sise\na,1\n", "no column 'SIZE'. Did you mean 'sise'"),
        ("item;size\na;5\nb;1,200\n", "row 3, column 'size': the comma in '1,200' may mark decimals or thousands"),
        ("item;size\na;5\nb;1.200\n", "the point in '1.200' may mark"),
        ("item,size\na,$5\nb,€5\n", r"row 2, column 'size': '\$5' is not a number"),
        ("item,size\na,\n", "row 2, column 'size' is empty"),
        ("PK\x03\x04\0\0\x14", "not a table of text"),
    ],
)
def test_a_bad_table_gets_its_cause(read, text, message):
    def sizes():
        sheet = read(text)
        return sheet.exact(sheet.require("SIZE"))

    with pytest.raises(InputError, match=message):
        sizes()
