"""The commands that this package adds to `ja`."""

from annotation.cli.annotating import annotate
from annotation.cli.options import layout_options

__all__ = ["annotate", "layout_options"]
