"""Judgments, rankings and partitions in every layout. Rows of a table are written with `/` between them."""

import random

import pandas as pd
import pytest

from ja_solver import Agenda, InputError, Profile, load
from ja_solver.formats import delimited

DOCTRINAL = Agenda(["valid", "breach", "liable"], ["liable <-> valid & breach"])
FRUIT = Agenda.ranking(["fig", "kiwi", "lime"])
ANIMALS = Agenda.partition(["bat", "crow", "hawk"])
RANKINGS = Profile(FRUIT, ["fig > kiwi > lime", "kiwi > fig = lime", "fig > lime > kiwi", "lime > fig > kiwi"])
LAYOUTS = {
    "ranks": "voter,fig,kiwi,lime/A,1,2,3/B,2,1,2/C,1,3,2/D,2,,1",
    "ranks, no voters": "fig,kiwi,lime/1,2,3/2.5,1,2.5/1st,3rd,2nd/=2,-,1",
    "ranks, unnamed corner": ",fig,kiwi,lime/A,1,2,3/B,2,1,2/C,1,3,2/D,2,3,1",
    "ranks, numbered voters": "student,fig,kiwi,lime/11,1,2,3/12,2,1,2/13,1,3,2/14,2,3,1",
    "ranks, remarks and totals": "Fruit/voter,fig,kiwi,lime,Notes/A,1,2,3,ok/B,2,1,2,/C,1,3,2,/D,2,3,1,/Sum,6,9,8,",
    "ranks by column": "Option,A,B,C,D/fig,1,2,1,2/kiwi,2,1,3,/lime,3,2,2,1",
    "ranks by column, unknown corner": "fruit,A,B,C,D/fig,1,2,1,2/kiwi,2,1,3,3/lime,3,2,2,1",
    "ranks by column, with means": "item,A,B,C,D,Total,Average/fig,1,2,1,2,6,1.5/kiwi,2,1,3,3,9,2.3/lime,3,2,2,1,8,2",
    "names": "voter,1st,2nd,3rd/A,fig,kiwi,lime/B,kiwi,fig = lime,/C,Fig,lime,kiwi/D,lime,fig,-",
    "names, places out of order": "who,choice 3,choice 1,choice 2/A,lime,fig,kiwi/B,,kiwi,/C,kiwi,fig,lime/D,,lime,fig",
    "names, no header": "fig,kiwi,lime/kiwi,,/fig,lime,kiwi/lime,fig",
    "names, voters but no header": "A,fig,kiwi,lime/B,kiwi/C,fig,lime,kiwi/D,lime,fig",
    "names by column": "rank,A,B,C,D/1,fig,kiwi,fig,lime/2,kiwi,,lime,fig/3,lime,,kiwi,",
    "names by column, no places": "A,B,C,D/fig,kiwi,fig,lime/kiwi,,lime,fig/lime,,kiwi,",
    "long": "rank,judge,item/1,A,fig/2,A,kiwi/1,B,kiwi/1,C,fig/2,c,LIME/1,D,lime/2,D,fig/3,A,lime",
    "long, scores": "who,item,score/A,fig,9/A,kiwi,-1/B,kiwi,0/C,fig,7/C,lime,3/D,lime,2/D,fig,1",
    "written": "voter,ranking/A,fig > kiwi > lime/B,kiwi/C,fig>lime/D,lime > Fig",
    "written, no header": "fig > kiwi > lime/kiwi > fig = lime/fig > lime/lime > fig",
    "ranks, id and name": "id,fig,kiwi,lime,team,name/1,1,2,3,HR,A/2,2,1,2,IT,B/3,1,3,2,HR,C/4,2,3,1,IT,D",
    "ranks, a frame's index": ",voter,fig,kiwi,lime/0,A,1,2,3/1,B,2,1,2/2,C,1,3,2/3,D,2,,1",
    "ranks, from zero": "voter,fig,kiwi,lime/A,0,1,2/B,1,0,1/C,0,2,1/D,1,2,0",
    "ranks, a form's grid": "Timestamp,Q [fig],Q [kiwi],Q [lime]/9:00,1st choice,2nd choice,/9:01,,First choice,"
    "/9:02,1st choice,3rd choice,2nd choice/9:03,2nd choice,,1st choice",
    "ranks by column, described": "id,item,about,A,B,C,D/1,fig,sweet,1,2,1,2/2,kiwi,hairy,2,1,3,/3,lime,sour,3,2,2,1",
    "ranks by column, a footnote": "item,A,B,C,D/fig,1,2,1,2/kiwi,2,1,3,/lime,3,2,2,1//Source: our survey",
    "names, described": "1st,2nd,team,who/fig,kiwi,HR,A/kiwi,,IT,B/fig,lime,HR,C/lime,fig,IT,D",
    "names, a last place": "voter,1st,2nd,last/A,fig,kiwi,lime/B,kiwi,,/C,fig,lime,kiwi/D,lime,fig,kiwi",
    "names, joined files": "voter,1st,2nd/A,fig,kiwi/B,kiwi,/voter,1st,2nd/C,fig,lime/D,lime,fig",
    "written, commas": "voter;order/Ng, A;fig,kiwi,lime/Ng, B;kiwi/Ng, C;fig,lime,kiwi/Ng, D;lime,fig,kiwi",
    "written, quoted": 'voter,ranking/A,fig ≻ kiwi/B,kiwi > fig ~ lime/C,fig > "lime"/D,lime > fig',
    "written, a form's export": "ID,Start time,Name,Your order/1,9:00,A,fig;kiwi;/2,9:01,B,kiwi;/3,9:02,C,fig;lime;"
    "/4,9:03,D,lime;fig;",
    "written by a form": 'Name,Order/A,"fig;kiwi;lime;"/B,kiwi;/C,"fig;lime;kiwi;"/D,"lime;fig;kiwi;"',
}


@pytest.fixture
def read(tmp_path):
    def read(table, agenda=None, **options):
        (path := tmp_path / "ballots.csv").write_text(table.replace("/", "\n"), "utf-8")
        return load(path, **options) if agenda is None else load(agenda, path, **options)

    return read


@pytest.mark.parametrize("agenda", [None, FRUIT], ids=["alone", "on an agenda"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_rankings(read, layout, agenda):
    profile = read(LAYOUTS[layout], agenda)
    assert sorted(profile.agenda.elements) == list(FRUIT.elements)
    assert Profile(FRUIT, profile.written()).judgments == RANKINGS.judgments


@pytest.mark.parametrize(
    ("table", "options", "ballots"),
    [
        (",a,b/x,1,2/y,2,1", {"voters_in": "rows"}, ["a > b", "b > a"]),
        (",a,b/x,1,2/y,2,1", {"voters_in": "columns"}, ["x > y", "y > x"]),
        (",Judge 1,Judge 2/x,1,2/y,2,1", {}, ["x > y", "y > x"]),
        ("voter,1,2,3/A,2,3,1", {"cells": "ranks"}, ["3 > 1 > 2"]),
        ("voter,1,2,3/A,2,3,1", {"cells": "names"}, ["2 > 3 > 1"]),
        ("voter,first,second/A,101,7", {}, ["101 > 7"]),
        ("voter,a,b,c/A,0,80,1", {"cells": "scores"}, ["b > c > a"]),
        ("voter;a;b;c/A;1.200,5;950;2 000", {"cells": "scores"}, ["c > a > b"]),
        ("voter,a,b,c/A,9%,80%,0.5", {"cells": "scores"}, ["b > c > a"]),
        ("2,3,1/1,2,3", {"cells": "names"}, ["2 > 3 > 1", "1 > 2 > 3"]),
        (",0,1,2/0,2,0,1/1,1,2,0", {"cells": "names", "voters_in": "rows"}, ["2 > 0 > 1", "1 > 2 > 0"]),
        ("a,b,c/b,c,a/c,a,b", {}, ["a > b > c", "b > c > a", "c > a > b"]),
        ("fig,kiwi/fig,kiwi/fig,kiwi", {}, ["fig > kiwi"] * 3),
        ("1,2,3/2,3,1", {"cells": "ranks"}, ["3 > 1 > 2"]),
        ("item,1,2/x,1,2/y,2,1", {}, ["x > y", "y > x"]),
        ("voter,2023,2024/A,2,1", {}, ["2024 > 2023"]),
        ("voter,a,b,total/A,1,3,2/B,3,1,2/C,1,2,3", {}, ["a > total > b", "b > total > a", "a > b > total"]),
        ("voter,project,score,cost/A,1,2,3/B,2,1,3", {}, ["project > score > cost", "score > project > cost"]),
        ("id,rank1,rank2/1,item,group/2,group,item", {}, ["item > group", "group > item"]),
        ("voter,a,b/A,87,92", {"cells": "ranks"}, ["a > b"]),
        ("voter,Choice 1,Choice 2,Other/A,2,3,1", {}, ["Other > Choice 1 > Choice 2"]),
        ("voter,DE,ID,FR/A,1,3,2/B,2,1,3", {}, ["DE > FR > ID", "ID > DE > FR"]),
        ("voter,height,age,size/A,3,1,2/B,3,2,1", {}, ["age > size > height", "size > age > height"]),
        ("price,name/name,price/name,price", {}, ["price > name", "name > price", "name > price"]),
        ("voter,a,b,c/A,2,,1", {"unranked": "abstain"}, ["c > a"]),
        ("voter,1st,2nd/A,x,X/B,X,x", {}, ["x > X", "X > x"]),
        ("a,project,c/1,2,3/3,1,2", {}, ["a > project > c", "project > c > a"]),
    ],
)
def test_doubtful_layouts_once_they_are_settled(read, table, options, ballots):
    assert read(table, **options).written() == ballots


@pytest.mark.parametrize(
    ("table", "cells"), [("1,2,3/2,3,1", "names"), ("2,3,1/1,2,3", "ranks"), ("A,2,3,1/B,1,2,3/C,3,2,1", "ranks")]
)
def test_a_first_row_of_numbers_is_not_lost_as_a_header(read, table, cells):
    with pytest.raises(InputError, match="may be a header or a ballot"):
        read(table, cells=cells)


@pytest.mark.parametrize(
    "table",
    [
        "voter,count,a,b/A,1.5,1,2/B,20,2,1",
        "Weight,ranking,voter/1.5,a > b,A/20,b > a,B",
        "voter,item,rank,weight/A,a,1,1.5/B,b,1,20/A,b,2,1.5",
    ],
)
def test_weights_go_with_their_voters(read, table):
    profile = read(table)
    assert (profile.voters, profile.weights, profile.written()) == (["A", "B"], [1.5, 20], ["a > b", "b > a"])


def test_the_order_of_the_places_columns_does_not_order_the_alternatives(read):
    assert read("3rd,2nd,1st/lime,kiwi,fig").agenda.elements == ("fig", "kiwi", "lime")


def test_a_name_that_looks_misspelt_is_pointed_out(read):
    notes = read("1st,2nd/apple,item 1/apple,item 1/aple,item 2").notes
    assert [note for note in notes if "misspelt" in note] == [
        "Only one voter names 'aple', which is read apart from 'apple'. Is it misspelt?"
    ]


def test_a_frame_s_index_may_name_the_alternatives():
    frame = pd.DataFrame({"Ann": [1, 2, 3], "Bo": [2, 1, None]}, index=["x", "y", "z"])
    assert load(frame).written() == ["x > y > z", "y > x > z"]


@pytest.mark.parametrize(
    ("table", "agenda"),
    [
        ("voter,bat,crow,hawk/A,mammal,bird,Bird/B,0,0,", ANIMALS),
        ("hawk,crow,bat/1,1,0/,x,x", ANIMALS),
        ("method,bat,crow,hawk/A,a,A,A/B,0,0,", ANIMALS),
        ("animal,A,B/bat,0,0/crow,1,0/hawk,1,", ANIMALS),
        ("element,A,B/bat,0,0/crow,1,0/hawk,1,", None),
        ("run,element,cluster/A,bat,0/A,crow,1/A,hawk,1/B,bat,x/B,crow,x", ANIMALS),
        ("voter,item,group/A,bat,0/A,crow,1/A,hawk,1/B,bat,x/B,crow,x", None),
        ("A,B,element/air,x,bat/sky,x,crow/sky.,,hawk", None),
        ("partition/bat | crow hawk/bat crow", None),
        ("voter,partition/A,bat | crow hawk/B,bat crow", None),
        ('"same(bat, crow)","same(hawk, bat)","same(crow, hawk)"/no,no,yes/yes,,', ANIMALS),
    ],
)
def test_every_layout_gives_the_same_partitions(read, table, agenda):
    profile = read(table, agenda)
    assert (profile.agenda.noun, profile.judgments) == ("partition", ["001", "1--"])


@pytest.mark.parametrize(
    "table",
    [
        "valid,breach,liable/1,1,1/1,,",
        "Liable,Voter,VALID,breach,comments/Yes,A,TRUE,y,fine/-,B,1.0,,",
        ",valid,breach,liable/0,1,1,1/1,1,,",
        "member,valid,breach,liable/Ann,yes,yes,yes/Bo,yes,,",
        "valid,breach,liable,court,id/1,1,1,North,7/1,,,South,8",
        "voter,ballot/A,111/B,1--",
        "issue,A,B/liable,1,/valid,1,1/breach,1,",
    ],
)
def test_every_layout_gives_the_same_judgments(read, table):
    assert read(table, DOCTRINAL).judgments == ["111", "1--"]


@pytest.mark.parametrize("last", ["1", "-", " 1", "maybe"])
@pytest.mark.parametrize("cells", [("1", "0", ""), ("yes", "no"), ("1", "2", "3")])
def test_a_large_table_of_few_texts_reads_like_a_small_one(read, monkeypatch, cells, last):
    chance, header = random.Random(0), ["count", *"abcdefghijkl", "voter"]
    rows = [[chance.choice(["20", "70"]), *chance.choices(cells, k=12), f"V{number}"] for number in range(300)]
    rows[-1][5] = last
    table = "/".join(map(",".join, [["Survey"], [], header, *rows[:200], header, *rows[200:]]))

    def outcome():
        try:
            profile = read(table)
        except InputError as error:
            return str(error)
        return profile.agenda.keys(), profile.voters, profile.judgments, profile.weights, profile.notes

    small = outcome()
    monkeypatch.setattr(delimited, "SMALL", len(table) - 10)
    assert (outcome(), isinstance(small, str)) == (small, last == "maybe")


def test_an_issue_may_be_called_like_a_column_of_ours(read):
    profile = read("weight,voter,count/yes,no,3", Agenda(["voter", "weight"]))
    assert (profile.judgments, profile.weights) == (["01"], [3])


def test_judgments_without_an_agenda_are_on_free_issues(read):
    profile = read("name,new park,p & q/Ann,yes,no/Bo,no,no")
    assert (profile.agenda.issues, profile.voters, profile.judgments) == (
        ("new park", "p & q"),
        ["Ann", "Bo"],
        ["10", "00"],
    )


@pytest.mark.parametrize(
    ("table", "agenda", "message"),
    [
        ("valid,breech,liable/1,1,1", DOCTRINAL, "the column 'breech' is no issue. Did you mean 'breach'"),
        ("wieght,valid,breach,liable/2,1,1,1", DOCTRINAL, "Did you mean 'weight'"),
        ("valid,breach/1,1", DOCTRINAL, "there is no column for liable"),
        ("valid,breach,liable,Valid/1,1,1,0", DOCTRINAL, "two columns judge 'Valid'"),
        ("valid,,breach,liable/1,1,1,1", DOCTRINAL, "column 2 has no name"),
        ("valid,breach,liable/1,1,1//1,maybe,0", DOCTRINAL, "row 4, column 'breach': 'maybe' is no judgment"),
        ("voter,valid,breach,liable/Ann,1,1,0", DOCTRINAL, "Ann: valid, breach, ~liable cannot all hold under liable"),
        ("count,valid,breach,liable/-1,1,1,1", DOCTRINAL, "row 2, column 'count': a weight cannot be negative"),
        ("yes,no,no/no,no,yes", None, "its first row holds judgments"),
        ("p,p/yes,no", None, "'p' is listed twice"),
        (",a,b/x,1,2/y,2,1", None, "could be the rows or the columns"),
        ("voter,1,2,3/A,2,3,1", None, "--cells ranks or --cells names"),
        ("voter,Rank_1,Rank_2/A,2,1", None, "--cells ranks or --cells names"),
        ("voter,price,weight,size/A,1,2,3/B,3,1,2", None, "'weight' would be the voters' weights"),
        ("n,a,b,c/12,1,2,3/7,3,1,2/9,2,1,3", None, "'n' does not fit among the ranks"),
        ("voter,a,age,b,c/A,1,34,2,3/B,2,51,1,3", None, "'age' does not fit among the ranks"),
        ("voter,wieght,a,b,c/A,2,1,2,3/B,1,2,1,3", None, "'wieght' fits no ballot. Did you mean 'weight'"),
        ("voter,wieght,1st,2nd/A,2,a,b/B,1,b,a", None, "Did you mean 'weight'"),
        ("voter,item,rank,wieght/A,x,1,2/A,y,2,2", None, "Did you mean 'weight'"),
        ("voter,a,b,c/A,87,92,55/B,70,65,90", None, "do not look like ranks. Give --cells scores"),
        ("item,A,B/fig,0.71,0.2/kiwi,0.65,0.9", FRUIT, "do not look like ranks"),
        ("voter,a,b,c/A,1,2,0/B,1,2,3", None, "a 0 may be the best rank"),
        ('voter,a,b/A,"1,200",950', None, "row 2, column 'a': the comma in '1,200' may mark"),
        ("fig kiwi lime/kiwi fig lime", None, "it has only one column"),
        ("city,road,inn/Oslo,Storgata,Elg/Bonn,Ringweg,Post", None, "hardly rankings"),
        ("ranking/a > b/b >= a", None, "row 3, column 'ranking': .* is no ranking"),
        ("3,a > b/2,b > a", None, "column 1 may name voters or count them"),
        ("n,ranking/3,a > b/2,b > a", None, "column 'n' may name voters or count them"),
        ("3,a,b/2,b,a/7,b,a", None, "column 1 may name voters or count them"),
        ("number,1st,2nd/30,a,b/12,b,a", None, "column 'number' may name voters or count them"),
        ("voter,Voter Weight,1st,2nd/A,2,a,b/B,1,b,a", None, "Did you mean 'weight'"),
        ("Ann,fig,1/Ann,kiwi,2/Bo,kiwi,1/Bo,fig,2", None, "hardly rankings"),
        ("voters,a,b/5,1,2/3,2,1", None, "may name voters or count them"),
        ("voter,a,,c/A,1,2,3", None, "column 3 has no name"),
        ("voter,a,a/A,1,2", None, "'a' is listed twice"),
        ("voter,fig,FIG/A,1,2", FRUIT, "'fig' is listed twice"),
        ("voter,a,b,c/A,1,top,2", None, "row 2, column 'b': 'top' is no rank"),
        ("item,A,B,C/x,1,2,1/y,2,-1,2", None, "row 3, column 'B': '-1' is no rank"),
        ("voter,1st,2nd/A,fig,kiwi/B,lime,lime", None, "row 3, column '2nd': this voter has 'lime' already"),
        ("rank,A,B/1,fig,kiwi/2,lime,limes", FRUIT, "row 3, column 'B': unknown alternative 'limes'. Did you mean"),
        ("voter,item,rank/A,x,1/A,x,2", None, "row 3, column 'item': this voter has 'x' already"),
        ("voter,item,rank,count/A,x,1,1/A,y,2,2", None, "row 3, column 'count': A had another weight"),
        ("voter,item,group/A,fig,1", FRUIT, "it holds partitions, but the agenda is for rankings"),
        ("ranking/a < b/b < a", None, "'a < b' is no ranking"),
        ("3: a > b/2: b > a", None, "starts with a name or a count"),
        ("fig/kiwi,fig,lime/lime,kiwi,fig/kiwi,lime,fig", None, "it has no header"),
        ("voter,a,b", None, "no ballots"),
    ],
)
def test_a_bad_or_ambiguous_table_gets_its_cause(read, table, agenda, message):
    with pytest.raises(InputError, match=message):
        read(table, agenda)
