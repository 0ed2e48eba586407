"""The commands that this package adds to `ja`."""

from annotation.cli.annotating import annotate, axioms
from annotation.cli.measuring import agreement, features
from annotation.cli.options import layout_options
from annotation.cli.simulating import simulate

__all__ = ["agreement", "annotate", "axioms", "features", "layout_options", "simulate"]
