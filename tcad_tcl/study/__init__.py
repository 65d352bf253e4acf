"""Datasets, experiments and figures behind the book. Needs the `study` extra."""
