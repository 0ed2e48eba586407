"""The lecture's rules and Krippendorff's alpha, written from their definitions in exact arithmetic."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

from hypothesis import strategies as st

tables = st.lists(
    st.tuples(st.integers(0, 5), st.sampled_from("pqrs"), st.sampled_from("abc")), min_size=1, max_size=18
)


def votes(rows):
    """Each distinct row with its part of a vote."""
    variety = Counter((item, who) for item, who, _ in set(rows))
    return [(item, who, label, Fraction(1, variety[item, who])) for item, who, label in sorted(set(rows))]


def leaders(scores):
    return sorted(label for label, score in scores.items() if score == max(scores.values()))


def weighted(rows, weight):
    scores = defaultdict(Counter)
    for item, who, label, part in votes(rows):
        scores[item][label] += part * weight(who, label)
    return {item: leaders(each) for item, each in scores.items()}


def plurality(rows):
    return weighted(rows, lambda *_: 1)


def bias_corrected(rows, name):
    def frequency(label, who=None):
        own = [vote for vote in votes(rows) if who in (None, vote[1])]
        return sum(vote[3] for vote in own if vote[2] == label) / sum(vote[3] for vote in own)

    def weight(who, label):
        own, everyone, uniform = frequency(label, who), frequency(label), Fraction(1, len({row[2] for row in rows}))
        return {"diff": 1 + everyone - own, "rat": everyone / own, "com": 1 + uniform - own, "inv": 1 / own}[name]

    return weighted(rows, weight)


def agreement(rows):
    outcome, rivals = plurality(rows), max(len({row[2] for row in rows}) - 1, 1)
    products = defaultdict(lambda: defaultdict(lambda: 1))
    for item, who, label, part in votes(rows):
        own = [vote for vote in votes(rows) if vote[1] == who]
        rate = (sum(v[3] for v in own if outcome[v[0]] == [v[2]]) + Fraction(1, 2)) / (sum(v[3] for v in own) + 1)
        products[item][label] *= (rivals * rate / (1 - rate)) ** int(6 * part)
    return {item: leaders(each) for item, each in products.items()}


def greedy(rows, weight, last=False):
    """The outcome, with the items in the order of locking in."""
    faults, outcome, items = Counter(), {}, sorted({row[0] for row in rows})

    def support(item):
        scores = Counter()
        for at, who, label, part in votes(rows):
            scores[label] += part * weight(math.ceil(faults[who])) * (at == item)
        return +scores

    def share(item):
        return Fraction(max(scores.values())) / scores.total() if (scores := support(item)) else 0

    while open_items := [item for item in items if item not in outcome]:
        item = max(open_items, key=share)
        outcome[item] = leaders(support(item))[-1 if last else 0 :]
        for at, who, label, part in votes(rows):
            faults[who] += part * (at == item and bool(outcome[item]) and label not in outcome[item])
    return outcome


def alpha(rows, level):
    cast = votes(rows)
    sizes = {item: sum(vote[3] for vote in cast if vote[0] == item) for item, *_ in cast}
    cast = [vote for vote in cast if sizes[vote[0]] > 1]

    def distance(a, b):
        if a == b or level == "nominal":
            return int(a != b)
        if level == "ordinal":
            inside = [(label, part) for _, _, label, part in cast if min(a, b) <= label <= max(a, b)]
            return sum(part / (2 if label in (a, b) else 1) for label, part in inside) ** 2
        return Fraction(a - b, 1 if level == "interval" else a + b) ** 2

    pairs = [(u, v, u[3] * v[3] * distance(u[2], v[2])) for u in cast for v in cast if u[:2] != v[:2]]
    observed = sum(apart / (sizes[u[0]] - 1) for u, v, apart in pairs if u[0] == v[0])
    expected = sum(apart for *_, apart in pairs)
    return 1 - observed * (sum(vote[3] for vote in cast) - 1) / expected if expected else None
