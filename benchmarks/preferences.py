"""Preferences

UKPConvArg1 (Habernal and Gurevych, ACL 2016; CC BY 4.0) has crowd votes on which of two arguments is more convincing,
for 1,052 arguments on 32 topics. Its features here are 52 surface measures and 384 dimensions of all-MiniLM-L6-v2.
LLMFAO (Dmitry Ustalov; CC BY 4.0) has crowd votes on 59 language models. Synthetic votes are on random pairs, and are
drawn from known scores. Settings are the defaults unless a row says otherwise.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import ndtri

import prefs
from benchmarks.harness import JA, Missing, capped, peak_megabytes, shared, timed, whole_process
from ja_solver import InputError
from ja_solver.blas import one_thread
from ja_solver.report import Table
from prefs.evaluation.measures import MEASURES
from prefs.inference import svi
from prefs.inference.belief import Belief
from tests.prefs.synthetic import covered, votes, world

PEER_CAP = 5
RANK_SECONDS = 5
# Simpson and Gurevych, TACL 2018.
PAPER_STRICT = [0.80, 0.87, 0.51, 0.44, 0.67, 0.50]
PAPER_CROWD = [0.77, 0.84, 0.50, 0.35, 0.54, 0.40]


def measure():
    for part in (unseen_topics, coverage, bradley_terry, scale, active_learning, consensus):
        yield from part()


def arguments(name):
    return shared(f"prefs/data/ukpconvarg1/{name}")


def unseen_topics():
    strict, features = arguments("strict_pairs.csv"), arguments("features.csv.gz")
    evaluate = partial(prefs.evaluate, fold_by="topic", test=strict, gold=arguments("rank.csv"), lower_is_better=True)
    rows = []

    def run(training, name, pairs=strict, model="gppl", **options):
        described = options if "texts" in options else options | {"features": features}
        seconds, result = timed(lambda: evaluate(pairs, models=model, **described), 1)
        rows.append([training, name, *(result.results[model][key] for key in MEASURES), seconds])

    run("Strict", "GPPL")
    try:
        run("Strict", "GPPL from `--texts`, embedding included", texts=arguments("arguments.csv"))
    except InputError as error:
        print(f"Skipped the texts: {error}", file=sys.stderr)
    for model, name in [("gpc", "Gaussian-process classifier"), ("svm", "linear SVM"), ("length", "length")]:
        run("Strict", name, model=model)
    rows.append(["Strict", "GPPL as published", *PAPER_STRICT, None])
    run("CrowdSample", "GPPL", arguments("crowd_sample_pairs.csv"))
    rows.append(["CrowdSample", "GPPL as published", *PAPER_CROWD, None])
    run("all crowd votes", "GPPL after `--clean mace`", arguments("crowd_pairs.csv"), clean="mace")
    yield Table(["trained on", "model", *MEASURES, "seconds, 32 folds"], rows, "Leaving one topic out")
    yield (
        "Every row is tested on the Strict pairs and the corpus's own ranking. Scaling, length-scales and variances "
        "come from the training folds alone. The form of the kernel is fixed, but was designed with this corpus at "
        "hand. The published rows (Simpson and Gurevych, TACL 2018) used other features."
    )
    runs = evaluate(strict, features, models="gppl", inducing=[10, 50, 200, 500]).results.values()
    keys = ["inducing", "accuracy", "kendall", "seconds"]
    rows = [[found[key] for key in keys] for found in runs]
    yield Table(["inducing points", "accuracy", "kendall", "processor seconds"], rows, "Inducing points, on Strict")


def coverage():
    levels, rows = (0.5, 0.8, 0.95), []

    def rates(fits, among=slice(None), compared=None):
        hits = [[covered(*fit, compared, ndtri(0.5 + level / 2))[among].mean() for level in levels] for fit in fits]
        return np.mean(hits, axis=0).tolist()

    for each, inference in [(2, "full"), (20, "full"), (200, "full"), (20, "svi")]:
        worlds = [world(400, 100 * each, 200, seed) for seed in range(10 if inference == "full" else 3)]
        fits = [(prefs.fit(pairs, features, inference=inference), truth) for truth, features, pairs in worlds]
        for name, among in [("compared", slice(200)), ("unseen", slice(200, None))]:
            rows.append([f"GPPL, {inference}; {name} items", each, *rates(fits, among, 200)])
    for spread, each in [(1, 20), (1, 200), (2, 20), (3, 12), (3, 20), (3, 200)]:
        truths = spread * np.random.default_rng(99).normal(size=(10, 200))
        fits = [(prefs.fit(votes(truth, 100 * each, seed)), truth) for seed, truth in enumerate(truths)]
        rows.append([f"Bradley-Terry; true scores of std {spread}", each, *rates(fits)])
    yield Table(["model", "votes on an item", *(f"{level:.0%} interval" for level in levels)], rows, "Coverage")
    yield (
        "The share of true scores inside `score ± z · std`, for 200 compared items. For GPPL the truth is a fixed "
        "nonlinear function of three features of very different scales, plus noise: no draw from the model's prior."
    )


def peers():
    """For each rival, what turns winners and losers into a call on its own kind of input."""
    try:
        import choix
        import evalica
        import pandas as pd
        from crowdkit.aggregation import BradleyTerry
    except ImportError as error:
        raise Missing(f"it needs {error.name}, of the group peers") from None

    def with_choix(winners, losers):
        number = {item: at for at, item in enumerate({*winners, *losers})}
        pairs = [(number[winner], number[loser]) for winner, loser in zip(winners, losers, strict=True)]
        return choix.ilsr_pairwise(len(number), pairs, alpha=0.01)

    def frame(winners, losers):
        return pd.DataFrame({"left": winners, "right": losers, "label": winners, "worker": "one"})

    return {
        "evalica": lambda *sides: partial(evalica.bradley_terry, *sides, [evalica.Winner.X] * len(sides[0])),
        "crowd-kit": lambda *sides: partial(BradleyTerry(n_iter=100).fit_predict, frame(*sides)),
        "choix": lambda *sides: partial(with_choix, *sides),
    }


def processor_seconds(call):
    """The least of as many runs as fit in half a second. All threads count."""
    runs = []
    while sum(runs) < 0.5:
        start = time.process_time()
        call()
        runs.append(time.process_time() - start)
    return min(runs)


def fitted(pairs, key):
    return getattr(prefs.fit(pairs), key)


def bradley_terry():
    rivals, rows = peers(), []
    for items, count in [(1_000, 10_000), (1_000, 100_000), (3_000, 100_000), (10_000, 1_000_000)]:
        pairs = votes(np.random.default_rng(99).normal(size=items), count)
        sides = pairs["winner"].to_list(), pairs["loser"].to_list()
        theirs = [capped(partial(processor_seconds, make(*sides)), PEER_CAP, 1).value for make in rivals.values()]
        ours, with_std = (processor_seconds(partial(fitted, pairs, key)) for key in ("scores", "std"))
        ratio = round(min(filter(None, theirs)) / ours, 1) if any(theirs) else None
        shown = [seconds or "cut off" for seconds in theirs]
        rows.append([f"{items:,}", f"{count:,}", ours, with_std, *shown, ratio])
    header = ["items", "votes", "scores", "scores and std", *rivals, "times as fast"]
    yield Table(header, rows, "Bradley-Terry, in processor seconds")
    yield (
        "Each library starts from string ids in its own kind of table. The ratio sets our scores against the fastest "
        "rival's; no rival's call works out an uncertainty. evalica and crowd-kit may take 100 iterations. "
        f"A rival is cut off after {PEER_CAP} seconds."
    )


def scale():
    _, features, pairs = world(10_000, 1_000_000, noise_columns=17)
    with tempfile.TemporaryDirectory() as folder:
        pairs.write_csv(pairs_file := Path(folder, "pairs.csv"))
        features.write_csv(features_file := Path(folder, "features.csv"))
        gppl = ["--features", features_file]
        rows = []
        for name, options in {"GPPL": gppl, "GPPL, svi": [*gppl, "--inference", "svi"], "Bradley-Terry": []}.items():
            command = [JA, "prefs", "fit", pairs_file, "--json", *options]
            rows.append([name, whole_process(command, 1).seconds, peak_megabytes(command)])
    yield Table(["`ja prefs fit`", "seconds", "peak MB"], rows, "10,000 items, 20 features and a million votes")
    rows = []
    for items, count in [(1_000, 10_000), (10_000, 100_000), (10_000, 1_000_000), (50_000, 5_000_000)]:
        random = np.random.default_rng(0)
        prior = Belief(np.zeros(items), random.normal(size=(items, 500)) / 500**0.5, np.full(items, 0.1))
        arcs = prefs.read_pairs(votes(prior.loadings.sum(axis=1), count)).arcs()
        with one_thread():
            few, many = (processor_seconds(partial(svi.infer, prior, arcs, steps, 1_000)) for steps in (1, 31))
        rows.append([f"{items:,}", f"{count:,}", 1000 * (many - few) / 30])
    yield Table(["items", "votes", "processor milliseconds"], rows, "One step of SVI: 1,000 votes, 500 inducing points")


def active_learning():
    simulate = partial(prefs.simulate, arguments("strict_pairs.csv"), arguments("features.csv.gz"))
    runs = {
        "Active learning within a topic, in batches of 2": simulate(by="topic", budget=100),
        "Seeking a topic's best 5, in batches of 4": simulate(by="topic", top=5, budget=60, batch=4),
        "Active learning across topics, in batches of 25, with 100 inducing points": simulate(
            fold_by="topic", budget=125, batch=25, inducing=100
        ),
    }
    for title, result in runs.items():
        table, needed = result.table(), result.needed
        rows = table.rows[:: -len(table.rows) // 5][::-1]
        yield Table(table.header, [*rows, ["needed", *(count or "more" for count in needed.values())]], title)
        yield (
            f"{result.measure}, as the mean of {result.runs} topics of Strict. "
            "`needed` is the number of labels after which a curve stays at or above the end of the random one."
        )


def consensus():
    cases = {"LLMFAO": prefs.read_pairs(shared("prefs/data/llmfao/crowd_pairs.csv"))}
    for items in (300, 2_000, 5_000):
        cases[f"synthetic, {3 * items:,} votes"] = prefs.read_pairs(
            votes(1.5 * np.random.default_rng(99).normal(size=items), 3 * items)
        )
    prefs.rank(cases["LLMFAO"], limit=1)  # Compiling is not timed.
    rows = []
    for name, pairs in cases.items():
        seconds, result = timed(partial(prefs.rank, pairs, limit=1, time_limit=RANK_SECONDS), 1)
        scores, decided = prefs.fit(pairs).values(), pairs.decided().arcs()
        by_scores = int(decided.weight[decided.gaps(scores) < 0].sum())
        rows.append([name, f"{len(pairs.items):,}", result.status, result.score, result.bound, by_scores, seconds])
    header = ["votes", "items", "status", "overruled", "bound", "overruled by Bradley-Terry's order", "seconds"]
    yield Table(header, rows, f"The consensus order, with a time limit of {RANK_SECONDS} seconds")
