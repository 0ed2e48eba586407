"""Certificates: files that show why an outcome is optimal, and that are checked without a solver."""

from ja_solver.certificates.checking import Audit, check_certificate
from ja_solver.certificates.issuing import Certified, certify

__all__ = ["Audit", "Certified", "certify", "check_certificate"]
