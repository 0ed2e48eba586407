"""How well annotators agree."""

from annotation.reliability.measuring import agreement
from annotation.reliability.result import Agreement, Agreements

__all__ = ["Agreement", "Agreements", "agreement"]
