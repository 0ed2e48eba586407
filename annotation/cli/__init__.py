"""The commands that this package adds to `ja`."""

from annotation.cli.annotating import annotate, axioms
from annotation.cli.measuring import agreement, features
from annotation.cli.options import check_outputs, layout_options, together
from annotation.cli.simulating import simulate

__all__ = ["agreement", "annotate", "axioms", "check_outputs", "features", "layout_options", "simulate", "together"]
