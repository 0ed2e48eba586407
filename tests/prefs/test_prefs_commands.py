import json
import shutil
import signal
import subprocess
import sys
import time

import pytest

import prefs


@pytest.fixture(autouse=True)
def in_a_folder_of_examples(examples, tmp_path, monkeypatch):
    for path in examples.glob("prefs-*"):
        shutil.copy(path, tmp_path / path.name.removeprefix("prefs-"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(ja):
    def answer(command):
        result = ja("prefs", *command.split(), "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return answer


def test_fit_ask_answer_and_update(run, tmp_path):
    fitted = run("fit tasting.csv --features coffees.csv -o model.npz")
    assert len(fitted["scores"]) == len(fitted["std"]) == 8
    assert run("predict model.npz")["scores"] == fitted["scores"]
    assert run("rank model.npz")["rankings"] == [fitted["ranking"]]
    pair = run("next model.npz --batch 1 -o form.csv")["pairs"][0]
    assert run("predict model.npz --pairs form.csv")["pairs"] == [pytest.approx(pair)]
    (form := tmp_path / "form.csv").write_text(form.read_text().rstrip() + "left\n")
    run("fit form.csv --prior model.npz -o later.npz")
    assert run("predict later.npz --pairs form.csv")["pairs"][0]["probability"] > pair["probability"] + 0.03


def test_options_name_columns_for_training_and_test_votes(run, tmp_path):
    (tmp_path / "games.csv").write_text("home,away,result\nx,y,H\ny,z,H\nz,x,A\nx,z,D\n")
    options = "games.csv --left home --right away --label result --labels H,A,D"
    assert run(f"fit {options}")["ranking"] == ["x", "y", "z"]
    assert run(f"evaluate {options} --folds 3 --test games.csv")["accuracy"] > 0.3


def test_results_by_group_and_learning_curves_are_saved(run, tmp_path):
    assert list(run("rank tasting.csv --by annotator -o orders.csv")["groups"]) == ["t1", "t2", "t3"]
    assert (tmp_path / "orders.csv").read_text("utf-8-sig").startswith("annotator,outcome,rank,id")
    curves = run("simulate tasting.csv --features coffees.csv --fold-by annotator --budget 4 --plot curves.svg")
    assert (curves["labels"], curves["runs"]) == ([2, 4], 3)
    assert "uncertainty" in (tmp_path / "curves.svg").read_text()


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("fit tasting.csv -o tasting.csv", 2, "is an input"),
        ("fit tasting.csv --features coffees.csv -o coffees.csv", 2, "is an input"),
        ("label messages.csv -o messages.csv", 2, "is an input"),
        ("fit tasting.csv --by annotator -o model.npz", 2, "no one model"),
        ("fit tasting.csv --by anotator", 2, "Did you mean 'annotator'"),
        ("predict tasting.csv", 2, "no model"),
        ("rank tasting.csv --require above(Aurra,Dune)", 2, "Did you mean 'Aurora'"),
        ("evaluate tasting.csv --models svn", 2, "Did you mean 'svm'"),
        ("fit tasting.csv --time-limit 0", 3, "time"),
    ],
)
def test_refusals_change_no_file(ja, tmp_path, command, status, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = ja("prefs", *command.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_label_takes_answers_undo_and_skips_and_shows_text_as_text(ja, tmp_path):
    (tmp_path / "items.csv").write_text("id,text\na,[red]one[/red]\nb,two\x1b[2J\nc,three\n")
    result = ja("prefs", "label", "items.csv", "-o", "answers.csv", input="u\n1\nwhat\nu\n2\ns\nt\n")
    assert prefs.read_pairs("answers.csv").share.tolist() == [0, 0.5]
    assert "[red]one[/red]" in result.stdout
    assert "\x1b" not in result.stdout
    assert "Every pair has been asked" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_label_survives_ctrl_c_and_resumes(ja):
    command = ["prefs", "label", "messages.csv", "-o", "answers.csv"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "ja_solver", *command], encoding="utf-8", **pipes) as process:
        print("1\n2", file=process.stdin, flush=True)
        next(line for line in process.stdout if line.startswith("3. "))
        # By then it waits for a key, which the signal must interrupt.
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130
    assert "has 3 answers" in ja(*command, "--count", 3, input="1\n1\n1\n").stdout
    assert len(set(prefs.read_pairs("answers.csv").keys())) == 3
