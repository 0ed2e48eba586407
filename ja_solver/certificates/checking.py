"""Reading a certificate, and stating its claim for the checker."""

import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from ja_solver.certificates.checker import Claim, Rejected, audit
from ja_solver.errors import InputError, excerpt, located, plural
from ja_solver.exact import plain, spell
from ja_solver.formats.files import FilePath, read_text
from ja_solver.model import Agenda, PairAgenda, Profile, RankingAgenda
from ja_solver.model.ballots import ABSENT
from ja_solver.report import Report, Reportable
from ja_solver.rules import ScoringRule, get_rule
from ja_solver.rules.aggregation import require_profile
from ja_solver.rules.scoring import Objective

FORMAT, VERSION = "ja-solver certificate", 1


@dataclass(frozen=True, repr=False)
class Audit(Reportable):
    """Either `why_not` says what is wrong with a certificate, or the other fields say what it proves."""

    why_not: str | None = None
    rule: str | None = None
    score: Fraction | None = None
    outcome: str | None = None
    # Which ballots it is proven for.
    ballots: str = ""

    @property
    def valid(self) -> bool:
        """Whether the outcome is proven optimal."""
        return self.why_not is None

    @property
    def exit_status(self) -> int:
        return 0 if self.valid else 1

    def to_dict(self) -> dict[str, Any]:
        score, exact = (None, None) if self.score is None else (plain(self.score), str(self.score))
        keys = {"valid": self.valid, "why_not": self.why_not, "rule": self.rule, "outcome": self.outcome}
        return keys | {"score": score, "score_exact": exact}

    def report(self) -> Report:
        if self.score is None:
            return Report([f"The certificate is rejected: {self.why_not}."])
        proven = f"For {self.ballots}, the optimal {self.rule} score is {spell(self.score)}"
        return Report([f"The certificate is valid. {proven}, and the outcome {excerpt(self.outcome)} has it."])


def objective(profile: Profile, name: str) -> Objective:
    """The rule's objective, with a cost for every variable of the agenda."""
    if not isinstance(rule := get_rule(name), ScoringRule):
        raise InputError(f"the rule {rule.name} has no certificates.")
    costs, offset, factor = rule.objective(profile)
    helpers = np.zeros(profile.agenda.feasible.variables - len(costs), costs.dtype)
    return Objective(np.concatenate([costs, helpers]), offset, factor)


def check_certificate(path: FilePath, profile: Profile | None = None) -> Audit:
    """Check a certificate against the ballots that it holds, and against a profile if one is given."""
    with located(path):
        certificate = _read(path)
    given = None if profile is None else require_profile(profile)
    try:
        stored = _stored_profile(certificate["scenario"])
        score = _proven_score(certificate, stored)
    except (Rejected, InputError) as error:
        return Audit(str(error).rstrip("."))
    except (AttributeError, LookupError, TypeError, ValueError):
        return Audit("a part of it is missing, or has the wrong form")
    ballots = f"the {plural(len(stored), 'ballot')} stored in it"
    if given is not None:
        try:
            _require_same_names(stored.agenda, given.agenda)
            _proven_score(certificate, given)
        except (Rejected, InputError) as error:
            return Audit(f"it holds for {ballots}, but not for those given: {str(error).rstrip('.')}")
        ballots = f"the {plural(len(given), 'ballot')} given"
    return Audit(None, certificate["rule"], score, certificate["outcome"], ballots)


def _read(path: FilePath) -> dict[str, Any]:
    def not_whole(number: str) -> NoReturn:
        raise InputError(f"it may have whole numbers only, not {excerpt(number)}.")

    text = read_text(path)
    try:
        certificate = json.loads(text, parse_float=not_whole, parse_constant=not_whole)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is no certificate: {str(error).rstrip('.')}.") from None
    if not isinstance(certificate, dict) or certificate.get("format") != FORMAT:
        raise InputError("this is no certificate. Make one with ja aggregate --certificate.")
    if (version := certificate.get("version")) != VERSION:
        raise InputError(f"it has format version {excerpt(version)}, and this program reads {VERSION}. Upgrade it.")
    return certificate


def _stored_profile(scenario: dict[str, Any]) -> Profile:
    keys = dict(scenario)
    ballots, weights, unranked = keys.pop("ballots"), keys.pop("weights", None), keys.pop("unranked", "last")
    return Profile(Agenda.from_keys(keys), ballots, weights, unranked=unranked)


def _require_same_names(stored: Agenda, given: Agenda) -> None:
    first, second = (a.names.names if isinstance(a, PairAgenda) else a.issues for a in (stored, given))
    if stored.key != given.key or list(first) != list(second):
        raise Rejected(f"the {stored.key} or their order differ")


def _proven_score(certificate: dict[str, Any], profile: Profile) -> Fraction:
    agenda, (costs, offset, factor) = profile.agenda, objective(profile, certificate["rule"])
    labels, values = [], certificate["helpers"]
    if isinstance(agenda, PairAgenda):
        labels = agenda.read(certificate["outcome"]).tolist()
    else:
        values = certificate["outcome"] + values
    if ABSENT in labels or set(values) - set("01") or not (labels or len(certificate["outcome"]) == len(agenda)):
        raise Rejected("the outcome is not complete")
    rows = [(list(zip(row.weights, row.literals, strict=True)), row.degree) for row in agenda.feasible.rows.each()]
    claim = Claim(costs.tolist(), rows, isinstance(agenda, RankingAgenda), labels, [value == "1" for value in values])
    score = offset + factor * audit(claim, certificate["rows"], certificate["cases"])
    if str(score) != certificate["score"]:
        raise Rejected(f"the outcome's score is {score}, not {excerpt(certificate['score'])}")
    return score
