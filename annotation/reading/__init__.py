"""Files, frames and rows to `Labels`."""

from annotation.reading.gold import Gold, matched, read_gold
from annotation.reading.layout import ITEM, Layout, NoLabels
from annotation.reading.survey import Survey, read_labels, read_survey

__all__ = ["ITEM", "Gold", "Layout", "NoLabels", "Survey", "matched", "read_gold", "read_labels", "read_survey"]
