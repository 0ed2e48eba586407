"""The tables and phrases that counterexamples and proofs share."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from ja_solver.errors import plural
from ja_solver.model import Agenda, PairAgenda
from ja_solver.model.display import Named, written
from ja_solver.model.judgments import WORDS
from ja_solver.report import Table
from ja_solver.solve import Signs

_MOST_ISSUES = 10
_MOST_ELEMENTS = 10


def tables(
    agenda: Agenda,
    sections: Sequence[tuple[str, Sequence[Named], Sequence[Named]]],
    focus: Sequence[int] = (),
    only: bool = False,
) -> list[str | Table]:
    """Titled ballots above their outcomes. Those issues are shown that are in focus, then some disputed ones."""
    rows = np.array([signs for _, ballots, outcomes in sections for _, signs in (*ballots, *outcomes)])
    pairs = agenda if isinstance(agenda, PairAgenda) else None
    arranged = [pairs is not None and pairs.arrange(signs) is not None for signs in rows]
    # Rankings and partitions have a column of their own. An outcome that is none needs the issues too.
    fits = pairs is not None and (all(arranged) or (any(arranged) and len(pairs.elements) <= _MOST_ELEMENTS))
    whole = [pairs.noun] if pairs and fits else []
    wanted = dict.fromkeys([*focus, *np.argsort((rows == rows[0]).all(0), kind="stable").tolist()])
    most = 0 if all(arranged) else len(set(focus)) if only or (whole and focus) else max(_MOST_ISSUES, len(set(focus)))
    issues = sorted(list(wanted)[:most])
    header = [*whole, *(agenda.issues[issue] for issue in issues)]
    cut = f"Shown: {len(issues)} of {len(agenda):,} issues; --json has them all." * (0 < len(issues) < len(agenda))

    def cells(signs: Signs) -> list[str]:
        text = [written(agenda, signs) if pairs and pairs.arrange(signs) else "none"] if whole else []
        return [*text, *(WORDS[sign] for sign in signs[issues].tolist())]

    return [
        *(
            Table(["", *header], [[name, *cells(signs)] for name, signs in (*above, *below)], title, [len(above)])
            for title, above, below in sections
        ),
        cut,
    ]


def numbers_of_voters(numbers: Sequence[int]) -> str:
    """`3 voters`, `1 to 7 voters` or `1, 2 and 4 voters`."""
    if len(numbers) == 1:
        return plural(numbers[0], "voter")
    if len(numbers) > 4 and set(np.diff(numbers).tolist()) == {2}:
        return f"{numbers[0]:,}, {numbers[1]:,}, ... {numbers[-1]:,} voters"
    return f"{in_runs(numbers)} voters"


def in_runs(numbers: Iterable[int]) -> str:
    """Rising numbers, as in `2, 3 and 5 to 9`."""
    names = list[str]()
    for _, pairs in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        run = [f"{number:,}" for _, number in pairs]
        names += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return joined(names)


def joined(names: Sequence[object], word: str = "and") -> str:
    """`a, b and c`."""
    return f" {word} ".join(filter(None, [", ".join(map(str, names[:-1])), str(names[-1])]))
