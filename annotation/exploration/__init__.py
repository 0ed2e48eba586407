"""What features say about a target."""

from annotation.exploration.exploring import features
from annotation.exploration.result import Exploration, Feature

__all__ = ["Exploration", "Feature", "features"]
