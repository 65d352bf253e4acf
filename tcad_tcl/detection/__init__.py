"""Anomaly detectors: the TCAD paper's, its baselines, and our own."""
