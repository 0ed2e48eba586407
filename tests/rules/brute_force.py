"""Every rule written out from its definition, over judgment strings and with nothing from the engine."""

from fractions import Fraction
from itertools import permutations, product


def distance(ballot, outcome):
    return sum(own not in ("-", other) for own, other in zip(ballot, outcome, strict=True))


def best(candidates, key):
    least = min(map(key, candidates), default=None)
    return {candidate for candidate in candidates if key(candidate) == least}


class Election:
    def __init__(self, rational, feasible, ballots, weights, premises=()):
        self.rational, self.feasible, self.premises = rational, feasible, premises
        self.voters = [(b, Fraction(str(w))) for b, w in zip(ballots, weights, strict=True) if w]
        self.issues = range(len(ballots[0]))
        self.literals = [(issue, value) for issue in self.issues for value in "10"]

    def support(self, issue, value, voters=None):
        return sum(weight for ballot, weight in (self.voters if voters is None else voters) if ballot[issue] == value)

    def majority_of(self, voters=None):
        margins = (self.support(issue, "1", voters) - self.support(issue, "0", voters) for issue in self.issues)
        return "".join("1" if margin > 0 else "0" if margin < 0 else "-" for margin in margins)

    def completions(self, judgments, among=None):
        return {full for full in (self.feasible if among is None else among) if not distance(judgments, full)}

    def total_distance(self, outcome):
        return sum(weight * distance(ballot, outcome) for ballot, weight in self.voters)

    def overruled(self, outcome):
        return distance(self.majority_of(), outcome)

    def passes(self, issue, value, quota):
        support = self.support(issue, value)
        if "/" not in quota:
            return support >= Fraction(quota)
        judged = self.support(issue, "1") + self.support(issue, "0")
        base = sum(weight for _, weight in self.voters) if quota.endswith(":all") else judged
        return support > 0 and support >= Fraction(quota.removesuffix(":all")) * base

    def majority(self):
        return {self.majority_of()}

    def quota(self, quota):
        return {"".join("01"[self.passes(issue, "1", quota)] for issue in self.issues)}

    def supermajority(self, quota):
        return {"".join("-01*"[2 * self.passes(i, "1", quota) + self.passes(i, "0", quota)] for i in self.issues)}

    def premise_based(self):
        majority, outcomes = self.majority_of(), set()
        options = [(majority[i].replace("-", "10") if i in self.premises else "-") for i in self.issues]
        for voted in map("".join, product(*options)):
            columns = zip(*(self.completions(voted) or [voted]), strict=True)
            outcomes.add("".join(column[0] if len(set(column)) == 1 else "-" for column in columns))
        return outcomes

    def conclusion_based(self):
        return {"".join("-" if i in self.premises else value for i, value in enumerate(self.majority_of()))}

    def kemeny(self):
        return best(self.feasible, self.total_distance)

    def slater(self):
        return best(self.feasible, self.overruled)

    def max_approval(self):
        return best(self.feasible, lambda o: -sum(self.support(i, "1") for i in self.issues if o[i] == "1"))

    def msa(self):
        majority = self.majority_of()
        lost = {o: {i for i in self.issues if majority[i] not in ("-", o[i])} for o in self.feasible}
        return {outcome for outcome, own in lost.items() if not any(other < own for other in lost.values())}

    def levels(self):
        supports = sorted({self.support(*literal) for literal in self.literals}, reverse=True)
        return [[literal for literal in self.literals if self.support(*literal) == s] for s in supports]

    def leximax(self):
        levels = self.levels()
        return best(self.feasible, lambda o: [-sum(o[i] == value for i, value in level) for level in levels])

    def ranked_agenda(self):
        def adopt(pool, level):
            useful = [(i, value) for i, value in level if 0 < sum(o[i] == value for o in pool) < len(pool)]
            narrowed = {frozenset(o for o in pool if o[i] == value) for i, value in useful}
            return {last for smaller in narrowed for last in adopt(smaller, useful)} or {pool}

        pools = {frozenset(self.feasible)}
        for level in self.levels():
            pools = {last for pool in pools for last in adopt(pool, level)}
        return {outcome for pool in pools for outcome in pool}

    def cheapest_repairs(self, repairs):
        found = [(cost, o) for cost, voters in repairs for o in self.completions(self.majority_of(voters))]
        return {outcome for _, outcome in best(found, lambda pair: pair[0])}

    def young(self):
        ballots = [ballot for ballot, _ in self.voters]
        kept = product(*(range(int(weight) + 1) for _, weight in self.voters))
        return self.cheapest_repairs((-sum(counts), list(zip(ballots, counts, strict=True))) for counts in kept)

    def dodgson(self):
        ballots = [ballot for ballot, weight in self.voters for _ in range(int(weight))]
        options = [
            {"".join("-" if own == "-" else new for own, new in zip(b, r, strict=True)) for r in self.rational}
            for b in ballots
        ]
        return self.cheapest_repairs(
            (sum(map(distance, ballots, revised)), [(ballot, 1) for ballot in revised]) for revised in product(*options)
        )

    def max_hamming(self):
        return best(self.feasible, lambda o: max(distance(ballot, o) for ballot, _ in self.voters))

    def reversal_scoring(self):
        def score(ballot, issue):
            return min((distance(ballot, r) for r in self.rational if r[issue] != ballot[issue]), default=0)

        scores = {
            (i, value): sum(weight * score(ballot, i) for ballot, weight in self.voters if ballot[i] == value)
            for i, value in self.literals
        }
        return best(self.feasible, lambda o: -sum(scores[literal] for literal in enumerate(o)))

    def cast(self):
        return {outcome for ballot, _ in self.voters for outcome in self.completions(ballot)}

    def average_voter(self):
        return best(self.cast(), self.total_distance)

    def majority_voter(self):
        return best(self.cast(), self.overruled)

    def plurality_voter(self):
        viable = {ballot for ballot, _ in self.voters if self.completions(ballot)}
        commonest = best(viable, lambda b: -sum(weight for ballot, weight in self.voters if ballot == b))
        return {outcome for ballot in commonest for outcome in self.completions(ballot)}

    def outcomes(self, rule):
        name, _, parameter = rule.partition(":")
        return getattr(self, name.replace("-", "_"))(*filter(None, [parameter]))


def pair_string(labels, related):
    pairs = ((a, b) for at, a in enumerate(labels) for b in labels[at + 1 :])
    return "".join("-" if None in (a, b) else related(a, b) for a, b in pairs)


def ranking_string(ranks):
    return pair_string(ranks, lambda a, b: "1" if a < b else "0" if a > b else "-")


def partition_string(groups):
    return pair_string(groups, lambda a, b: "01"[a == b])


def all_rankings(count):
    return {ranking_string(ranks) for ranks in permutations(range(count))}


def all_partitions(count):
    return {partition_string(groups) for groups in product(range(count), repeat=count)}
