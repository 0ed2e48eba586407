"""Simulated annotators, with areas of knowledge."""

from annotation.simulation.annotators import Annotators
from annotation.simulation.result import Simulation
from annotation.simulation.tables import simulate

__all__ = ["Annotators", "Simulation", "simulate"]
