"""Every axiom written out from its definition, over judgment strings and with nothing from the engine."""

import json
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from pathlib import Path

from pysat.formula import IDPool
from pysat.solvers import Solver

from ja_solver import Agenda
from tests.rules.brute_force import Election

COMPARE_SIZES = ("participation", "reinforcement", "homogeneity")
KNOWN = json.loads(Path(__file__).with_name("known_answers.json").read_text("utf-8"))


@cache
def known_agenda(name):
    return Agenda.from_keys(KNOWN["agendas"][name])


def agenda_with(rational, feasible=None, **keys):
    """The agenda whose ballots and outcomes are exactly these strings."""
    names = "abcdef"[: len(rational[0])]

    def one_of(strings):
        terms = (" & ".join("~" * (s == "0") + name for name, s in zip(names, own, strict=True)) for own in strings)
        return [" | ".join(terms)]

    if feasible is None:
        return Agenda(list(names), one_of(rational), **keys)
    return Agenda(list(names), ballot_constraints=one_of(rational), outcome_constraints=one_of(feasible), **keys)


def literals(judgments):
    return {(issue, side) for issue, own in enumerate(judgments) for side in "10" if own in (side, "*")}


def distance(ballot, outcome):
    return len(literals(ballot) - literals(outcome))


def supporters(profile, literal):
    return {voter for voter, ballot in enumerate(profile) if ballot[literal[0]] == literal[1]}


GAINS = {
    "": lambda old, new: max(new) < min(old),
    "optimist": lambda old, new: min(new) < min(old),
    "pessimist": lambda old, new: max(new) < max(old),
    "kelly": lambda old, new: max(new) <= min(old) and min(new) < max(old),
}


class Definitions:
    """A rule, by its name or as a function from a tuple of ballots to a set of winners."""

    def __init__(self, rule, rational, feasible=None, tie_break=None, premises=()):
        self.rational, self.feasible, self.anonymous = rational, feasible or rational, isinstance(rule, str)
        self.literals = sorted(literals("*" * len(rational[0])))

        @cache
        def winners(ballots):
            if self.anonymous:
                found = Election(rational, self.feasible, ballots, [1] * len(ballots), premises).outcomes(rule)
            else:
                found = set(rule(ballots))
            return {max(found)} if tie_break and found else found

        self.winners = (lambda ballots: winners(tuple(sorted(ballots)))) if self.anonymous else winners

    def consistent(self, held):
        return any(held <= literals(outcome) for outcome in self.feasible)

    def status(self, profile, literal):
        held = {literal in literals(winner) for winner in self.winners(profile)}
        return "some" if len(held) > 1 else "all" if True in held else "none"

    def treated_differently(self, first, second, compared):
        return any(
            compared(a, b)
            and supporters(first, a) == supporters(second, b)
            and self.status(first, a) != self.status(second, b)
            for a, b in product(self.literals, repeat=2)
        )

    def broken(self, axiom, first, second=None):
        """Whether these profiles break the axiom. One that has no winner breaks none."""
        axiom, _, comparison = axiom.partition(":")
        first, second = tuple(first), tuple(second or first)
        old, new = self.winners(first), self.winners(second)
        if not old or not new:
            return False
        unanimous = set.intersection(*map(literals, first))
        changed = [(true, false) for true, false in zip(first, second, strict=False) if true != false]
        match axiom:
            case "completeness":
                return any("-" in winner for winner in old)
            case "complement-freeness":
                return any("*" in winner for winner in old)
            case "consistency":
                return not all(self.consistent(literals(winner)) for winner in old)
            case "resoluteness":
                return len(old) > 1
            case "anonymity":
                return sorted(first) == sorted(second) and old != new
            case "neutrality":
                return self.treated_differently(first, first, lambda a, b: True)
            case "issue-neutrality":
                return self.treated_differently(first, first, lambda a, b: a[1] == b[1])
            case "domain-neutrality":
                return self.treated_differently(first, first, lambda a, b: a[1] != b[1])
            case "independence":
                return self.treated_differently(first, second, lambda a, b: a == b)
            case "systematicity":
                return self.treated_differently(first, second, lambda a, b: True)
            case "unanimity":
                return any(self.status(first, literal) != "all" for literal in unanimous)
            case "weak-unanimity":
                return any(self.status(first, literal) == "none" for literal in unanimous)
            case "ballot-unanimity":
                return len(set(first)) == 1 and old != set(first)
            case "majority-preservation":
                majority = {x for x in self.literals if 2 * len(supporters(first, x)) > len(first)}
                return self.consistent(majority) and any(self.status(first, x) != "all" for x in majority)
            case "reinforcement":
                return bool(old & new) and self.winners(first + second) not in (old & new, set())
            case "homogeneity":
                return sorted(second) == sorted(first * 2) and old != new
            case "participation":
                changed = [(first[-1], None)] * (second == first[:-1])
        if len(changed) != 1:
            return False
        [(true, false)] = changed
        if axiom in ("participation", "strategyproofness"):
            return GAINS[comparison](*([distance(true, winner) for winner in winners] for winners in (old, new)))
        if axiom == "closeness-strategyproofness":
            return any(self.status(first, x) == "none" and self.status(second, x) == "all" for x in literals(true))
        gained = literals(false) - literals(true)
        backfires = any(self.status(first, x) == "all" != self.status(second, x) for x in gained)
        return backfires and {"monotonicity": True, "single-flip-monotonicity": len(gained) == 1}[axiom]

    def profiles(self, voters):
        if self.anonymous:
            return combinations_with_replacement(self.rational, voters)
        return product(self.rational, repeat=voters)

    def situations(self, axiom, profile):
        """The profiles that the axiom compares, given one that has every voter."""
        axiom, voters = axiom.partition(":")[0], range(len(profile))
        if axiom in ("independence", "systematicity"):
            return [(profile, other) for other in product(self.rational, repeat=len(profile))]
        if axiom == "anonymity":
            return [(profile, (*profile[:i], profile[i + 1], profile[i], *profile[i + 2 :])) for i in voters[:-1]]
        if axiom == "homogeneity":
            return [(profile, profile * 2)]
        if axiom == "reinforcement":
            cuts = [[i < cut for i in voters] for cut in voters]
            sides = product([True, False], repeat=len(profile)) if self.anonymous else cuts
            splits = ([[profile[i] for i in voters if side[i] == own] for own in (True, False)] for side in sides)
            return list(filter(all, splits))
        if axiom == "participation":
            leaving = voters if self.anonymous else voters[-1:]
            rests = [(profile[:i] + profile[i + 1 :], profile[i]) for i in leaving]
            return [((*rest, last), rest) for rest, last in rests if rest]
        if "monotonicity" in axiom or "strategyproofness" in axiom:
            return [(profile, (*profile[:i], lie, *profile[i + 1 :])) for i in voters for lie in self.rational]
        return [(profile,)]

    def broken_at(self, axiom, profile):
        return any(self.broken(axiom, *profiles) for profiles in self.situations(axiom, tuple(profile)))

    def holds(self, axiom, voters):
        if axiom == "non-dictatorship":
            profiles = list(product(self.rational, repeat=voters))
            return not any(all(self.winners(p) == {p[voter]} for p in profiles) for voter in range(voters))
        return not any(self.broken_at(axiom, profile) for profile in self.profiles(voters))

    def confirm(self, result):
        """Fail unless each counterexample of a result is one, with the winners that it shows."""
        assert (result.verdict == "violated") == bool(result.examples)
        for example in result.to_dict().get("examples", []):
            profiles = list(map(tuple, example["profiles"]))
            assert result.on_profile or {ballot for profile in profiles for ballot in profile} <= set(self.rational)
            assert list(map(set, example["outcomes"])) == list(map(self.winners, profiles))
            assert result.axiom == "non-dictatorship" or self.broken(result.axiom, *profiles)
            assert result.voters == sum(map(len, profiles[: 1 + (result.axiom == "reinforcement")]))


def rules_meeting(axioms, rational, voters, feasible=None, most=40):
    """The number of resolute rules, up to `most`: by SAT, with a variable for each profile and possible outcome."""
    table = {}
    definitions = Definitions(list, rational, feasible)
    definitions.winners = lambda profile: {table[tuple(profile)]}
    sizes = range(1 if any(name.startswith(COMPARE_SIZES) for name in axioms) else voters, voters + 1)
    profiles = [profile for size in sizes for profile in definitions.profiles(size)]
    options = dict.fromkeys(profiles, tuple(map("".join, product("10-*", repeat=len(rational[0])))))
    groups = [
        (name, situation, list(dict.fromkeys([*map(tuple, situation), profile])))
        for name in axioms
        if name != "non-dictatorship"
        for profile in profiles
        for situation in definitions.situations(name, profile)
        if len(situation[-1]) <= voters
    ]
    variables, clauses = IDPool(), []
    for name, situation, group in sorted(groups, key=lambda each: len(each[2])):
        for outcomes in product(*map(options.get, group)):
            table.update(zip(group, outcomes, strict=True))
            if definitions.broken(name, *situation):
                clauses.append([-variables.id(cell) for cell in zip(group, outcomes, strict=True)])
                if len(group) == 1:
                    options[group[0]] = tuple(other for other in options[group[0]] if other != outcomes[0])
    rows = {profile: {o: variables.id((profile, o)) for o in options[profile]} for profile in profiles}
    for row in rows.values():
        clauses += [list(row.values()), *([-a, -b] for a, b in combinations(row.values(), 2))]
    for voter in range(voters) if "non-dictatorship" in axioms else ():
        clauses.append([v for p, row in rows.items() for o, v in row.items() if len(p) == voters and o != p[voter]])
    with Solver(name="glucose4") as solver:
        solver.append_formula(clauses)
        found, cells = 0, {variable for row in rows.values() for variable in row.values()}
        while found < most and solver.solve():
            found += 1
            solver.add_clause([-variable for variable in cells.intersection(solver.get_model())])
        return found
