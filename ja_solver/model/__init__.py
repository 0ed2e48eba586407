"""Agendas, profiles and results: the users' names for the constraint layer's integers."""

from ja_solver.model.agenda import Agenda, Conflict
from ja_solver.model.ballots import Ballots, Groups, Judgments, Ranks, Tally
from ja_solver.model.judgments import BOTH, as_signs, as_text
from ja_solver.model.pairs import PairAgenda, PartitionAgenda, RankingAgenda
from ja_solver.model.profile import Profile
from ja_solver.model.quota import Quota
from ja_solver.model.result import Result

__all__ = [
    "BOTH",
    "Agenda",
    "Ballots",
    "Conflict",
    "Groups",
    "Judgments",
    "PairAgenda",
    "PartitionAgenda",
    "Profile",
    "Quota",
    "RankingAgenda",
    "Ranks",
    "Result",
    "Tally",
    "as_signs",
    "as_text",
]
