"""Starting up and reading

Times are wall-clock seconds, the best of a few runs. The inputs are generated from a fixed seed. Commands run from
cached bytecode, as they do after their first run. Without it, each takes about 0.05 s more.

The judgments are on 100 issues under 33 constraints of the form `c <-> a & b`. Each time covers reading, checking that
every ballot is rational, and a proven Kemeny outcome. Beside it stands what pandas takes only to parse the same file.

The rankings are noisy copies of one order. Each time covers `load` and the tally of all pairs. The rival is a short
script that is told the layout and checks nothing: pandas or `str.split` to read, numpy to count. Both tallies must
be equal.
"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import JA, peak_megabytes, timed, whole_process
from ja_solver import Agenda, Profile, aggregate, convert, load
from ja_solver.report import Table

BALLOTS = 1_000_000
ISSUES = [f"x{number}" for number in range(100)]
RANKINGS = [(30, 400), (1000, 1000), (100_000, 20)]
ROUNDS = 9


def starting() -> Table:
    commands = {
        'python -c "import numpy"': [sys.executable, "-c", "import numpy"],
        "ja aggregate examples/doctrinal.toml": [JA, "aggregate", "examples/doctrinal.toml"],
        "ja aggregate examples/rankings.csv": [JA, "aggregate", "examples/rankings.csv"],
    }
    # In turns, so that a busy moment slows them all alike.
    seconds = np.min([[whole_process(command, 1).seconds for command in commands.values()] for _ in range(ROUNDS)], 0)
    rows = [[f"`{name}`", own, own / seconds[0]] for name, own in zip(commands, seconds.tolist(), strict=True)]
    return Table(["command", "seconds", "times the first"], rows, "Whole processes")


def judgments(folder: Path) -> Table:
    agenda = Agenda(ISSUES, [f"x{first + 2} <-> x{first} & x{first + 1}" for first in range(0, 99, 3)])
    ballots = np.random.default_rng(0).integers(10, size=(BALLOTS, len(ISSUES)), dtype=np.int8) < 6
    ballots[:, 2::3] = ballots[:, 0:99:3] & ballots[:, 1:99:3]
    convert(Profile(agenda), scenario := folder / "agenda.toml")
    frame = pl.DataFrame(ballots, ISSUES)
    frame.write_parquet(folder / "booleans.parquet")
    frame.cast(pl.UInt8).write_csv(folder / "digits.csv")
    frame.write_csv(folder / "words.csv")

    def score(profile: Profile) -> int:
        result = aggregate(profile)
        assert result.status == "optimal"
        return result.score

    from_array = timed(lambda: score(Profile(agenda, ballots)))
    rows = [["a boolean array", None, from_array.seconds, None, None, None]]
    files = {"booleans.parquet": "Parquet", "digits.csv": "CSV of 0 and 1", "words.csv": "CSV of true and false"}
    for name, kind in files.items():
        path = folder / name
        command = [JA, "aggregate", scenario, "--profile", path, "--json"]
        in_python, whole = timed(lambda path=path: score(load(scenario, path))), whole_process(command, 2)
        assert in_python.value == json.loads(whole.value)["score"] == from_array.value
        parsing = timed(lambda path=path: len(pd.read_csv(path))).seconds if path.suffix == ".csv" else None
        rows.append(
            [kind, path.stat().st_size / 1e6, in_python.seconds, whole.seconds, peak_megabytes(command), parsing]
        )
    header = ["ballots from", "file, MB", "Python", "command", "command's memory, MB", "pandas, parsing only"]
    return Table(header, rows, f"{BALLOTS:,} ballots on {len(ISSUES)} issues")


def write_rankings(folder: Path, voters: int, alternatives: int) -> None:
    noise = np.random.default_rng(0).normal(0, alternatives / 10, (voters, alternatives))
    orders = (np.arange(alternatives) + noise).argsort(1)
    names = np.array([f"item {number:04}" for number in range(alternatives)])
    header = "".join(f"# ALTERNATIVE NAME {number}: {name}\n" for number, name in enumerate(names, 1))
    (folder / "a.soc").write_text(header + "".join(f"1: {','.join(map(str, row))}\n" for row in (orders + 1).tolist()))
    places = np.arange(1, alternatives + 1)
    tables = {
        "ranks": pl.DataFrame(orders.argsort(1) + 1, names.tolist(), orient="row"),
        "names": pl.DataFrame(names[orders], [f"choice {place}" for place in places], orient="row"),
        "written": pl.DataFrame({"ranking": list(map(" > ".join, names[orders].tolist()))}),
        "long": pl.DataFrame(
            {
                "voter": np.arange(voters).repeat(alternatives),
                "item": names[orders].ravel(),
                "rank": np.tile(places, voters),
            }
        ),
    }
    for layout, table in tables.items():
        table.write_csv(folder / f"{layout}.csv")


def ranks_of(names: np.ndarray) -> np.ndarray:
    return pd.factorize(names.ravel(), sort=True)[0].reshape(names.shape).argsort(1)


def preflib_ranks(path: Path) -> np.ndarray:
    lines = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    return np.array([list(map(int, line.partition(":")[2].split(","))) for line in lines]).argsort(1)


# For each file, its description and how a script gets a row of ranks for each voter from it.
SCRIPTS: dict[str, tuple[str, Callable[[Path], np.ndarray]]] = {
    "a.soc": ("PrefLib", preflib_ranks),
    "ranks.csv": ("ranks", lambda path: pd.read_csv(path).to_numpy()),
    "names.csv": ("ordered names", lambda path: ranks_of(pd.read_csv(path).to_numpy())),
    "written.csv": (
        "`a > b > c`",
        lambda path: ranks_of(pd.read_csv(path).ranking.str.split(" > ", expand=True).to_numpy()),
    ),
    "long.csv": ("long", lambda path: pd.read_csv(path).pivot(index="voter", columns="item", values="rank").to_numpy()),
}


def scripted_tally(path: Path) -> np.ndarray:
    ranks = SCRIPTS[path.name][1](path).astype(np.int16)
    return np.array([(ranks[:, [first]] < ranks).sum(0) for first in range(ranks.shape[1])])


def tallied(path: Path) -> Profile:
    profile = load(path)
    assert profile.tally.total
    return profile


def rankings(folder: Path) -> Table:
    rows = []
    for voters, alternatives in RANKINGS:
        write_rankings(folder, voters, alternatives)
        for name, (layout, _) in SCRIPTS.items():
            ours, rival = (timed(partial(read, folder / name)) for read in (tallied, scripted_tally))
            order = np.argsort(ours.value.agenda.elements).argsort()
            assert (
                rival.value[np.ix_(order, order)][np.triu_indices(alternatives, 1)] == ours.value.tally.accept
            ).all()
            rows.append(
                [f"{voters:,} × {alternatives:,}", layout, ours.seconds, rival.seconds, rival.seconds / ours.seconds]
            )
    return Table(["voters × alternatives", "layout", "seconds", "the script", "times as fast"], rows, "Rankings")


def measure() -> Iterator[Table | str]:
    yield starting()
    with TemporaryDirectory() as folder:
        yield rankings(Path(folder))
        yield judgments(Path(folder))
