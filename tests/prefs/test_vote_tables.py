import numpy as np
import pandas as pd
import polars as pl
import pytest

import prefs
from ja_solver import InputError
from prefs.reading.features import read_features


def read(tmp_path, text, encoding="utf-8", **options):
    (path := tmp_path / "votes.csv").write_text(text, encoding)
    return prefs.read_pairs(path, **options)


def rows(pairs):
    items = np.array(pairs.items)
    return list(zip(items[pairs.left], items[pairs.right], pairs.share, pairs.weight, strict=True))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("left,right,label\nx,y,left\ny,zé,right\nx,zé,tie\n", {}),
        ("Tasting\n\n Label ;RIGHT;Left\nLeft; y;x \n\nRIGHT;zé;y\nDraw;zé;x\n", {"encoding": "utf-16"}),
        ("model_a,model_b,winner\nx,y,model_a\ny,zé,model_b\nx,zé,tie (bothbad)\n", {}),
        ("left,right,label\nx,y,x\ny,zé,zé\nx,zé,tie\n", {}),
        ("left,right,label\nx,y,1\ny,zé,-1\nx,zé,0\n", {"labels": (1, -1, 0)}),
        ("p,q,r\nx,y,p\ny,zé,q\nx,zé,=\n", {"columns": {"left": "p", "right": "q", "label": "r"}}),
    ],
)
def test_layouts_give_the_same_votes(tmp_path, text, options):
    assert rows(read(tmp_path, text, **options)) == [("x", "y", 1, 1), ("y", "zé", 0, 1), ("x", "zé", 0.5, 1)]


def test_ids_are_text(tmp_path):
    assert read(tmp_path, "winner,loser\n007,7\nNA,None\n").items == ["007", "7", "NA", "None"]
    assert prefs.read_pairs(pd.DataFrame({"winner": [7.0], "loser": [8]})).items == ["7", "8"]


def test_ids_that_differ_only_in_case_are_pointed_out():
    assert "tells them apart: Tea, tea." in repr(prefs.fit([("Tea", "milk"), ("milk", "tea")]))


def test_an_item_called_left_flips_no_vote(tmp_path):
    assert read(tmp_path, "left,right,label\nx,left,left\nx,left,x\n").share.tolist() == [0, 1]


def test_unusable_rows_are_counted_and_their_items_stay(tmp_path):
    pairs = read(tmp_path, "left;right;label;weight\na;b;left;0,5\na;c;;1\nb;b;left;1\na;b;right;0\n")
    assert rows(pairs) == [("a", "b", 1, 0.5)]
    assert len(pairs.notes) == 3
    assert pairs.notes[0] == "Skipped 1 row with a blank label."
    assert prefs.fit(pairs).ranking == ["a", "c", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("winner,looser\na,b\n", "no column 'loser'. Did you mean 'looser'"),
        ("x,y\na,b\n", "needs the columns winner and loser"),
        ("left,right,label\na,b,left\na,b,rigth\n", "row 3, column 'label': unknown label 'rigth'. Did you mean"),
        ("left,right,label\na,b,1\n", "--labels"),
        ("winner,loser\na,\n", "row 2, column 'loser' is empty"),
        ("winner,loser,weight\na,b,-1\n", "a weight must be from 0"),
        ("winner,loser,weight\na,b,much\n", "'much' is no number"),
        ("winner,loser,wieght\na,b,2\n", "Did you mean 'weight'"),
        ("winner,loser\n", "no votes"),
        ("list,item,chosen\n1,a,maybe\n", "neither yes nor no"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_choice_from_a_list_becomes_weak_pairs(tmp_path):
    pairs = read(tmp_path, "session,item,clicked\n1,a,0\n1,b,1\n1,c,\n2,a,no\n2,c,no\n3,c,YES\n3,a,no\n3,c,no\n")
    assert rows(pairs) == [("b", "a", 1, 1 / 3), ("b", "c", 1, 1 / 3), ("c", "a", 1, 1 / 2)]


def test_mace_outvotes_a_majority_of_spammers():
    random, table = np.random.default_rng(0), []
    for pair in range(150):
        sides = [f"good{pair}", f"bad{pair}"][:: random.choice([1, -1])]
        for annotator in range(8):
            order = sides[:: -1 if annotator == 1 else 1]
            truth = "left" if order[0].startswith("good") else "right"
            table.append((*order, truth if annotator < 3 else str(random.choice(["left", "right"])), annotator))
    right = {}
    for rule in ("mace", "plurality"):
        cleaned = rows(prefs.read_pairs(table, clean=rule))
        assert len(cleaned) == 150
        right[rule] = sum(share == left.startswith("good") for left, _, share, _ in cleaned)
    assert right["mace"] == 150 > right["plurality"] + 10


def test_cleaning_needs_annotators():
    with pytest.raises(InputError, match="who cast each vote"):
        prefs.read_pairs([("a", "b")], clean="mace")


def test_features_are_numbers_flags_and_categories(tmp_path):
    (path := tmp_path / "items.csv").write_text(
        "ID;price;fresh;Kind\na;1,5;Yes;Red\nb;NA;no;ｒed.\nc;2;no;blue\n", "utf-8"
    )
    features = read_features(path)
    assert features.notes[0] == "Read as categories: Kind."
    assert features.names == ("price", "fresh", "Kind=blue", "Kind=red")
    np.testing.assert_equal(features.values, [[1.5, 1, 0, 1], [np.nan, 0, 0, 1], [2, 0, 1, 0]])
    later = read_features({"id": ["d"], "kind": ["green"], "fresh": [True], "price": [3]})
    assert later.aligned(features.names).tolist() == [[3, 1, 0, 0]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"id": ["a", "a"], "x": [1, 2]}, "'a' is listed twice"),
        ({"id": ["a", "b", "c"], "x": ["1", "2", "3o"]}, "'3o' is no number"),
        ({"id": range(60), "text": [f"Text {number}" for number in range(60)]}, "use --texts"),
    ],
)
def test_bad_features_name_the_cause(table, message):
    with pytest.raises(InputError, match=message):
        read_features(pl.DataFrame(table))


def test_an_arena_with_a_column_for_each_outcome(tmp_path):
    text = "id,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n1,x,y,1,0,0\n2,y,z,0,1,0\n3,x,z,0,0,1\n"
    assert rows(read(tmp_path, text)) == [("x", "y", 1, 1), ("y", "z", 0, 1), ("x", "z", 0.5, 1)]
    with pytest.raises(InputError, match="row 5: of the three winner columns"):
        read(tmp_path, text + "4,x,y,1,1,0\n")


def test_items_that_differ_in_case_only_are_reported():
    assert "different items: 'Dune' and 'dune'" in prefs.read_pairs([("Dune", "Fjord"), ("Fjord", "dune")]).notes[0]


def test_a_feature_does_not_pass_for_the_ids_in_a_frame_s_index():
    frame = pd.DataFrame({"roast": [3, 2, 1], "price": [5, 5, 8]}, index=[1, 2, 3])
    with pytest.raises(InputError, match="the ids may be its index or its column 'roast'"):
        read_features(frame)
    assert read_features(frame.rename_axis("number")).names == ("roast", "price")


def test_a_category_does_not_stand_in_for_one_that_looks_like_it():
    new = read_features({"id": ["x"], "Grade": ["A-"]})
    assert new.aligned(["grade=a", "grade=a-"]).tolist() == [[0, 1]]


def test_new_items_may_have_only_the_yes_and_no_of_a_category():
    old = read_features({"id": list("abc"), "organic": ["yes", "no", "partly"]})
    new = read_features({"id": list("xyz"), "organic": ["no", "yes", None]})
    assert old.names == ("organic=no", "organic=partly", "organic=yes")
    assert new.aligned(old.names).tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 0]]


def test_labels_that_mix_sides_and_winners_are_refused_as_such():
    with pytest.raises(InputError, match=r"row 2.*'z' names the winner, while other labels name its side"):
        prefs.read_pairs([("x", "y", "left"), ("y", "z", "z")])
