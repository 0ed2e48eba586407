"""Files, frames and rows to `Labels`."""

from annotation.reading.gold import Gold, read_gold
from annotation.reading.layout import Layout
from annotation.reading.survey import Survey, read_labels, read_survey

__all__ = ["Gold", "Layout", "Survey", "read_gold", "read_labels", "read_survey"]
