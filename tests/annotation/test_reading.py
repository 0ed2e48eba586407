import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import annotation
from annotation.reading.coding import coded
from ja_solver import InputError


@pytest.fixture
def file(tmp_path):
    def write(text, name="labels.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def vote(source, **options):
    return annotation.aggregate(source, "plurality", **options)


@pytest.mark.parametrize("distinct", [3, 3_000, 200_000])
def test_codes_follow_first_appearance(distinct):
    cells = [None if n % 97 == 1 else f"name {n}" for n in np.random.default_rng(0).integers(0, distinct, 60_000)]
    codes, names = coded(pl.Series(cells))
    assert names == [name for name in dict.fromkeys(cells) if name]
    assert [[*names, None][code] for code in codes] == cells


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_their_types(frame):
    labels = vote(frame({"task": [5, 5, 6, 6], "worker": list("pqpq"), "label": [0, 1, 1, None]})).labels
    assert json.dumps(list(labels.items())) == "[[5, [0, 1]], [6, [1]]]"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_stray_spaces_and_empty_text_in_a_frame_are_tidied(frame):
    table = frame({"item": ["x", " x", "y", ""], "annotator": ["p", "q", "p", ""], "label": ["a", "a ", "", ""]})
    assert vote(table).labels == {"x": ["a"], "y": []}


def test_text_stays_text(file):
    names = ["007", "7", "task", "worker", "NA", "None"]
    path = file("item,annotator,label\n" + "".join(f"{name},{name},{name}\n" for name in names))
    assert vote(path).labels == {name: [name] for name in names}


def test_a_repeated_row_counts_once_and_a_changed_label_is_split():
    assert vote([("x", "p", "a")] * 3 + [("x", "q", "b"), ("x", "r", "b")]).labels == {"x": ["b"]}
    result = vote([("x", "p", "a"), ("x", "p", "a"), ("x", "p", "b"), ("x", "q", "c")])
    assert result.posteriors.tolist() == [[0.25, 0.25, 0.5]]
    assert "'p' on 'x'" in result.notes[1]


def test_an_annotator_without_labels_is_ignored():
    labels = annotation.read_labels([("x", "idle", None), ("x", "p", "b"), ("y", "q", "a"), ("x", "q", "b")])
    assert (labels.annotators, labels.categories) == (["p", "q"], ["a", "b"])
    assert np.array([labels.item, labels.annotator, labels.label]).tolist() == [[0, 1, 0], [0, 1, 1], [1, 0, 1]]


def test_letter_case():
    rows = [("x", 1, "Cat"), ("x", 2, "cat"), ("y", 1, "cat"), ("x", 3, "dog")]
    assert vote(rows).labels["x"] == ["cat"]
    assert vote(rows, case="keep").labels["x"] == ["Cat", "cat", "dog"]
    letters = [("x", 1, "A"), ("x", 2, "a")]
    with pytest.raises(InputError, match="--case"):
        vote(letters)
    assert vote(letters, case="ignore").labels == {"x": ["a"]}


def test_a_full_stop_or_wide_letters_make_no_new_label():
    result = annotation.aggregate(
        [("x", who, label) for who, label in enumerate(["pos", "pos", "pos.", "ｐｏｓ", ".", ".."])]
    )
    assert result.source.categories == [".", "..", "pos"]
    assert "'pos.' as 'pos'" in result.notes[0]


def test_gold_matches_labels_that_were_saved_as_floats():
    rows = [("x", "p", "2.0"), ("y", "p", "3.0"), ("z", "p", "4.0")]
    assert annotation.aggregate(rows, gold={"x": "2", "y": "3", "z": "04"}).correct == 2


def test_a_table_as_people_save_it(file):
    path = file("Batch 7;;\n\n Task ;WORKER;Label\nx;p;a\n;;\nx;q;a\n")
    assert vote(path).labels == {"x": ["a"]}


def test_columns_may_be_named(file):
    path = file("doc,line,who,tag\nd,1,p,a\nd,2,p,b\n")
    assert vote(path, item=["doc", "line"], annotator="who", label="tag").labels == {"d | 1": ["a"], "d | 2": ["b"]}


def test_wide_sheets_need_their_orientation(file):
    path = file("id,p,q\nx,a,a\ny,b,\nz,,\n")
    with pytest.raises(InputError, match="--wide items-in-rows"):
        vote(path)
    assert vote(path, wide="items-in-rows").labels == {"x": ["a"], "y": ["b"], "z": []}
    assert vote(path, wide="annotators-in-rows").labels == {"p": ["a", "b"], "q": ["a"]}
    assert vote(file("p,q\na,a\na,b\n"), wide="items-in-rows").labels == {1: ["a"], 2: ["a", "b"]}
    with pytest.raises(InputError, match="may name the rows or hold labels"):
        vote(file("p,q\n1,2\n2,2\n"), wide="items-in-rows")


def test_a_column_of_remarks_is_no_annotator():
    sheet = {"id": range(6), "text": [f"sentence {n}" for n in range(6)], "p": list("ababab"), "q": list("ababaa")}
    with pytest.raises(InputError, match="column 'text' has no label in common"):
        annotation.read_labels(sheet, wide="items-in-rows")
    assert annotation.read_labels(sheet, wide="items-in-rows", ignore="text").annotators == ["p", "q"]


def test_a_mark_among_numbers_is_a_label_until_it_is_declared_missing():
    rows = [("x", "p", "1"), ("x", "q", "2"), ("x", "r", "NA")]
    assert "--missing NA" in annotation.read_labels(rows).notes[0]
    assert annotation.read_labels(rows, missing="NA").categories == ["1", "2"]


def test_a_misspelt_keyword_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'annotator'"):
        annotation.aggregate([("x", "p", "a")], anotator="who")


def test_mturk(file):
    path = file(
        "HITId,Title,WorkerId,AssignmentStatus,Input.text,Answer.mood\n"
        "H1,t,A,Approved,fine,good\nH1,t,B,Rejected,fine,bad\nH1,t,C,Rejected,fine,bad\nH2,t,A,Submitted,ugh,bad\n"
    )
    assert vote(path).labels == {"H1": ["good"], "H2": ["bad"]}
    assert "2 rows" in vote(path).notes[0]
    assert vote(path, item="Input.text").labels == {"fine": ["good"], "ugh": ["bad"]}


def test_toloka_with_its_own_gold(file):
    path = file(
        "INPUT:image\tOUTPUT:result\tGOLDEN:result\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
        "1.png\tcat\tcat\tA\tAPPROVED\n1.png\tdog\tcat\tB\tREJECTED\n2.png\tdog\t\tA\tSUBMITTED\n",
        "labels.tsv",
    )
    result = vote(path, gold=path)
    assert (result.labels, result.correct, result.accuracy) == ({"1.png": ["cat"], "2.png": ["dog"]}, 1, 1)


def studio(*tasks):
    def annotated(who, value):
        [kind] = value or ["choices"]
        result = [{"from_name": "topic", "type": kind, "value": value}] if value else []
        return {"completed_by": {"id": who} if who else who, "was_cancelled": value is None, "result": result}

    guess = [annotated(9, {"choices": ["guess"]})]
    return json.dumps(
        [
            {
                "id": number,
                "data": {},
                "predictions": guess,
                "annotations": [annotated(*each) for each in enumerate(task)],
            }
            for number, task in enumerate(tasks, 1)
        ]
    )


def test_label_studio(file):
    cat, both = {"choices": ["cat"]}, {"choices": ["cat", "dog"]}
    assert vote(file(studio([cat, cat, None], []), "a.json")).labels == {"1": ["cat"], "2": []}
    assert vote(file(studio([both, cat, {}]), "b.json")).answers == {"1": {"cat": ["yes"], "dog": ["no"]}}
    paths = [{"taxonomy": [["animal", leaf]]} for leaf in ("cat", "cat", "dog")]
    assert vote(file(studio(paths), "c.json")).answers == {"1": {"animal": ["yes"], "cat": ["yes"], "dog": ["no"]}}


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["cat|dog", "cat", None], {"choices": "|"}),
        (['["cat", "dog"]', '["cat"]', "[]"], {}),
        ([["cat", "dog"], ["cat"], []], {}),
    ],
)
def test_a_multiple_choice_becomes_questions(cells, options):
    table = pd.DataFrame({"item": "x", "annotator": list("pqr"), "label": cells})
    result = vote(table, gold={"item": ["x"], "label": cells[:1]}, **options)
    assert result.to_dict()["answers"] == {"x": {"cat": ["yes"], "dog": ["no"]}}
    assert result.accuracy == 0.5


def test_nodes_that_share_a_name_are_known_by_their_paths():
    answers = vote([("x", "p", "a/other"), ("y", "p", "b/other")], taxonomy="/").answers
    assert answers["x"] == {"a": ["yes"], "a > other": ["yes"], "b": ["no"], "b > other": ["no"]}


def test_gold_for_several_questions():
    rows = [("x", "p", "red", "colour"), ("x", "p", "big", "size")]
    for gold in ({"x": {"colour": "red", "size": "small"}}, {"item": ["x"], "Colour": ["red"], "size": ["small"]}):
        assert vote(rows, gold=gold).accuracy == 0.5


def test_gold_matches_across_types(file):
    rows = [(1, "p", True), (2, "p", False), (3, "p", True)]
    assert vote(rows, gold=file("item,label\n1,yes\n2,1\n9,no\n")).to_dict()["scored"] == 2
    assert vote(rows, gold=pd.Series({"1": 1.0, "2": 1.0})).correct == 1


@pytest.mark.parametrize(
    ("labels", "gold", "message"),
    [
        ("item,annotator,label\n", None, "no labels"),
        ("item,annotator,lable\nx,p,a\n", None, "Did you mean 'lable'"),
        ("item,annotator,label\nx,p,a\nx,,b\n", None, "row 3, column 'annotator' is empty"),
        ("item,annotator,label\nx,p,a\n", "item,label\ny,a\n", "none of its items"),
        ("item,annotator,label\nx,p,a\n", "item,label\nx,a\nx,b\n", "two different labels"),
    ],
)
def test_bad_input_names_the_cause(file, labels, gold, message):
    with pytest.raises(InputError, match=message):
        vote(file(labels), gold=gold and file(gold, "gold.csv"))


@pytest.mark.parametrize("text", ["{", "{}", "3", '[{"id": 1}]', '[{"id": 1, "annotations": [{"result": 2}]}]'])
def test_bad_json_is_refused(file, text):
    with pytest.raises(InputError, match=r"labels\.json"):
        vote(file(text, "labels.json"))


def test_the_saved_table_has_every_winner_and_never_replaces_the_input(ja, file):
    path = file("item,annotator,label\nx,p,=a\nx,q,b\ny,p,\n")
    assert ja("annotate", path, "--rule", "plurality", "-o", out := path.with_name("out.csv")).exit_code == 0
    assert out.read_text().splitlines()[1:] == ["x,'=a,2,0.5,0.0", "x,b,2,0.5,0.0", "y,,0,0.0,0.0"]
    assert ja("annotate", path, "-o", path).exit_code == 2
    assert path.read_text().startswith("item,annotator")


def test_a_whole_number_is_one_label_with_or_without_its_zero(file):
    # pandas saves a column that has a blank as floats.
    sheet = file("id,ana,bo\nx,1,1.0\ny,2,2.0\nz,2,\n")
    assert vote(sheet, wide="items-in-rows").labels == {"x": ["1.0"], "y": ["2"], "z": ["2"]}
    assert annotation.agreement(sheet, wide="items-in-rows").alpha == 1
    assert vote(sheet, wide="items-in-rows", case="keep").labels["x"] == ["1", "1.0"]
    assert len(vote([("x", at, label) for at, label in enumerate(["1", "1.000", "1.1", "1.10"])]).labels["x"]) == 4


def test_a_first_annotator_does_not_pass_for_the_ids():
    with pytest.raises(InputError, match="may name the rows or hold labels"):
        vote(pd.DataFrame({"ana": [1, 2, 3], "bo": [1, None, 3]}), wide="items-in-rows")


@pytest.mark.parametrize(("one", "other"), [("1", "1.0"), ("aB", "Ab")])
def test_gold_ids_that_look_alike_stay_apart(one, other):
    result = vote([(one, "w", "cat"), ("x", "w", "dog")], gold={one: "cat", other: "dog"})
    assert result.accuracy == 1
    assert "1 gold item that the labels lack went unused." in result.notes


def test_ids_that_differ_in_case_only_are_reported():
    result = vote([("x", "Ana", "cat"), ("x", "ana", "dog")])
    assert result.labels == {"x": ["cat", "dog"]}
    assert "different annotators: 'Ana' and 'ana'" in result.notes[0]


def test_mturk_forms_in_json_are_voted_on_field_by_field():
    forms = [{"mood": {"label": mood}, "spam": spam} for mood, spam in (("up", True), ("up", False), ("down", False))]
    batch = {"HITId": ["h"] * 3, "WorkerId": list("abc"), "Answer.taskAnswers": [json.dumps([form]) for form in forms]}
    assert vote(batch).to_dict()["answers"] == {"h": {"mood.label": ["up"], "spam": ["false"]}}
    assert vote(batch, label="Answer.mood.label").labels == {"h": ["up"]}
    with pytest.raises(InputError, match=r"row 1, column 'Answer\.taskAnswers': this is not MTurk's JSON"):
        vote(batch | {"Answer.taskAnswers": ["[{"] * 3})


def test_a_hit_with_only_rejected_or_empty_answers_is_undecided(file):
    batch = file("HITId,WorkerId,AssignmentStatus,Answer.a\nh1,w,Approved,up\nh2,v,Rejected,down\nh3,w,Approved,{}\n")
    result = vote(batch)
    assert result.labels == {"h1": ["up"], "h2": [], "h3": []}
    assert (list(result.source.annotators), list(result.source.categories)) == (["w"], ["up"])


def test_label_studio_csv(file):
    text = "annotation_id,annotator,id,lead_time,mood\n1,1,7,3.2,up\n2,2,7,1.5,up\n3,1,8,2.0,down\n"
    with pytest.raises(InputError, match="Name it with --label"):
        vote(file(text))
    assert vote(file(text), label="mood").labels == {"7": ["up"], "8": ["down"]}
    with pytest.raises(InputError, match=r"row 5.*Export the project as JSON"):
        vote(file(text + '4,2,8,1.0,"{""choices"": [""up"", ""down""]}"\n'), label="mood")


def test_an_output_over_an_input_is_refused_before_any_work(ja, file):
    labels = file("item,annotator,label\nx,w,cat\n")
    run = ja("annotate", labels, "-o", labels)
    assert (run.exit_code, run.stdout) == (2, "")
    assert "is an input" in run.stderr


def test_a_question_is_one_in_any_letter_case():
    rows = [("x", "a", "yes", "Cat"), ("x", "b", "no", "cat"), ("x", "c", "no", "cat"), ("x", "a", "no", "dog")]
    result = annotation.aggregate(rows)
    assert result.to_dict()["answers"] == {"x": {"cat": ["no"], "dog": ["no"]}}
    assert result.notes[-1].startswith("dog: No item has two labels")
