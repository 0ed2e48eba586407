"""The six axioms of collective annotation (Kruger et al., AAMAS 2014), on a bounded pool of agents."""

from annotation.axioms.checking import AxiomChecks, check_axioms
from annotation.axioms.definitions import AXIOMS
from annotation.axioms.theorem import Characterisation, characterise

__all__ = ["AXIOMS", "AxiomChecks", "Characterisation", "characterise", "check_axioms"]
