"""Trains the model that weighs `AdaptiveDetector`'s evidence: `make weigher`."""
