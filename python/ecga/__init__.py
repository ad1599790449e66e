"""The extended compact genetic algorithm."""
