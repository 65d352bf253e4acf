"""Predictors: the TCL paper's, its baselines, and our own."""
