"""Kemeny on elections

The elections are from PrefLib (Mattei and Walsh, preflib.org). Times are wall-clock seconds inside a warm process,
from ballots in memory to one proven optimum, unless a table says otherwise. Ours include the tally; a peer is
given the margins, and builds its own model.

The peers are igraph's exact feedback arc set, and the whole CNF in RC2, CP-SAT (one worker) and HiGHS. Each is cut
off at a cap, or once it is slower than an earlier one, and the whole CNF is not tried where it has more than a
million clauses for each second left. A peer that is cut off counts with the cap, so a ratio is then a lower bound.
"""

import csv
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

from benchmarks import solvers
from benchmarks.harness import JA, Timing, peak_megabytes, shared, timed, whole_process
from ja_solver import Agenda, Profile, aggregate, certify, check_certificate, load
from ja_solver.model import Ranks
from ja_solver.report import Table
from ja_solver.rules.scoring import KEMENY

CAP = 8.0
SAMPLE = 60
IGRAPH_PROGRAM = """
import sys
sys.modules["matplotlib"] = None  # igraph would import it, if it is installed
import igraph, numpy as np
lines = [line.split(":") for line in open(sys.argv[1], encoding="utf-8") if line[0] != "#"]
places = [(int(count), np.argsort(list(map(int, order.split(","))))) for count, order in lines]
margins = sum(count * np.sign(place - place[:, None]) for count, place in places)
graph = igraph.Graph(len(margins), np.argwhere(margins > 0).tolist(), directed=True)
print(graph.feedback_arc_set(margins[margins > 0].tolist(), method="ip"))
"""


def ours(profile: Profile, limit: int = 1, time_limit: float | None = None) -> Timing:
    def run():
        vars(profile).pop("tally", None)
        return aggregate(profile, limit=limit, time_limit=time_limit)

    return timed(run, 5, 0.3)


def best_peer(profile: Profile, score: object, cap: float = CAP) -> tuple[str, Timing]:
    (costs, offset, factor), family = KEMENY.objective(profile), profile.agenda.family
    least = (score - offset) / factor
    first = solvers.fastest({"igraph": partial(solvers.feedback_arcs, costs, family.elements)}, cap, least)
    if family.clauses > 1e6 * first[1].seconds:
        return first
    model = solvers.Model(costs, partial(solvers.transitivity, family.elements, symmetric=False))
    other = solvers.fastest(solvers.on_whole(model), first[1].seconds, least)
    return other if other[1].value is not None else first


def beside_peers(title: str, profiles: dict[str, Profile], cap: float) -> Table:
    rows = []
    for name, profile in profiles.items():
        own = ours(profile)
        assert own.value.status == "optimal"
        peer = best_peer(profile, own.value.score, cap)
        rows.append([name, len(profile.agenda.elements), own.value.score, own.seconds, *solvers.ratio(own, *peer)])
    return Table(["election", "alternatives", "score", "ours", "best peer", "its time", "ratio"], rows, title)


def made(places: np.ndarray, weights: object = None) -> Profile:
    return Profile(Agenda.ranking(range(places.shape[1])), Ranks(places.astype(np.int16)), weights)


def noisy_places(alternatives: int, voters: int, noise: float, seed: int) -> np.ndarray:
    merits = np.arange(alternatives) + np.random.default_rng(seed).normal(0, noise, (voters, alternatives))
    return merits.argsort(1).argsort(1)


def corpus(groups: dict[str, dict[str, Profile]], known: dict[str, dict[str, str]], folder: Path) -> Iterator[Table]:
    rng, rows, proofs = np.random.default_rng(0), [], []
    reweighted = {
        name: made(profile.ballots.matrix, rng.uniform(0.5, 2, len(profile)).round(2) * profile.counts)
        for name, profile in list(groups["ordinary"].items())[::4]
    }
    for group, profiles in [*groups.items(), ("ordinary, weights of two decimals", reweighted)]:
        runs = {name: ours(profile, time_limit=600) for name, profile in profiles.items()}
        for name, run in runs.items() if group in groups else ():
            assert int(known[name]["lower"]) <= run.value.score <= int(known[name]["upper"]), name
        seconds = [run.seconds for run in runs.values() if run.value.status == "optimal"]
        within = sum(second <= 10 for second in seconds)
        rows.append([group, len(runs), len(seconds), within, median(seconds), max(seconds), sum(seconds)])
        certified = [
            check_certificate(folder / "proof.json").valid
            for run in runs.values()
            if group in groups and certify(run.value, folder / "proof.json").path
        ]
        assert all(certified)
        proofs.append(len(certified) if group in groups else None)
    header = ["elections", "number", "proven", "within 10 s", "median", "longest", "total", "with a certificate"]
    yield Table(header, [[*row, count] for row, count in zip(rows, proofs, strict=True)], "The corpus")


def ordinary(profiles: dict[str, Profile]) -> Iterator[Table]:
    large = [profile for profile in profiles.values() if len(profile.agenda.elements) >= 100]
    ratios, cut_off = [], 0
    for number in np.random.default_rng(0).choice(len(large), SAMPLE, replace=False):
        own = ours(large[number])
        _, peer = best_peer(large[number], own.value.score)
        ratios.append(peer.seconds / own.seconds)
        cut_off += peer.value is None
    yield Table(
        ["elections", f"every peer cut off at {CAP:g} s", "ratio, geometric mean", "least ratio"],
        [[f"{SAMPLE} drawn from {len(large)}", cut_off, geometric_mean(ratios), min(ratios)]],
        "Ordinary elections of 100 or more alternatives",
    )
    runs, rows = [(ours(profile), ours(profile, 10)) for profile in large], []
    for kind, complete in (("more than 10 optima", False), ("10 or fewer, proven to be all", True)):
        pairs = [(one.seconds, ten.seconds) for one, ten in runs if ten.value.complete == complete]
        one, ten = map(geometric_mean, zip(*pairs, strict=True))
        rows.append([kind, len(pairs), one, ten, ten / one])
    yield Table(
        ["elections with", "number", "one optimum", "up to 10", "factor"], rows, "Listing ties, geometric means"
    )


def large_elections() -> Table:
    rng = np.random.default_rng(1)
    gapped = np.where(rng.random((30, 400)) < 0.2, 400, noisy_places(400, 30, 60, 1) // 10)
    cases = [
        ("30 rankings of 400, with ties and gaps", made(np.unique(gapped, return_inverse=True)[1]), None),
        ("30 noisy rankings of 1,000", made(noisy_places(1000, 30, 30, 2)), 60),
        ("30 noisy rankings of 5,000", made(noisy_places(5000, 30, 50, 3)), 10),
        ("9 very noisy rankings of 5,000", made(noisy_places(5000, 9, 500, 4)), 30),
    ]
    rows = []
    for name, profile, limit in cases:
        seconds, result = ours(profile, time_limit=limit)
        rows.append([name, limit, seconds, result.status, result.score, result.score - result.bound])
    return Table(["election", "time limit", "seconds", "status", "score", "gap"], rows, "Generated large elections")


def whole_processes(folder: Path) -> Table:
    places = noisy_places(1000, 30, 30, 2)
    header = "# DATA TYPE: soc\n# NUMBER ALTERNATIVES: 1000\n"
    orders = "".join(f"1: {','.join(map(str, order + 1))}\n" for order in places.argsort(1))
    (folder / "noisy-1000.soc").write_text(header + orders)
    names = ["00011-00000003.soc", "00015-00000001.soc", "00046-00000003.soc", "00041-00000001.soc"]
    rows = []
    for path in [*(shared("kemeny/suite") / name for name in names), folder / "noisy-1000.soc"]:
        command = [JA, "aggregate", path, "--json"]
        peer = whole_process([sys.executable, "-c", IGRAPH_PROGRAM, path], cap=CAP)
        shown = peer.seconds if peer.value else f"> {CAP:g}"
        rows.append([path.stem, whole_process(command).seconds, peak_megabytes(command), shown])
    return Table(["election", "ja aggregate, 10 ties", "its MB", "a script with igraph"], rows, "Whole processes")


def measure() -> Iterator[Table | str]:
    with shared("kemeny/scores.csv").open() as file:
        known = {row["file"]: row for row in csv.DictReader(file)}
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(shared("kemeny/corpus.tar.xz")) as archive:
        archive.extractall(scratch, filter="data")
        groups: dict[str, dict[str, Profile]] = {"ordinary": {}, "hard": {}, "suite": {}}
        for path in sorted([*Path(scratch).rglob("*.soc"), *shared("kemeny/suite").glob("*.soc")]):
            groups[known[path.name]["group"]][path.name] = load(path)
        for profile in groups["suite"].values():
            aggregate(profile)
        yield from corpus(groups, known, Path(scratch))
        yield from ordinary(groups["ordinary"])
        yield beside_peers("The suite", groups["suite"], CAP)
        uniform = {
            f"{voters} voters, seed {size}": made(noisy_places(size, voters, 1e12, size))
            for size, voters in ((30, 51), (40, 9), (50, 51), (60, 9), (70, 51))
        }
        yield beside_peers("Uniformly random rankings", uniform, 2 * CAP)
        yield large_elections()
        yield whole_processes(Path(scratch))
