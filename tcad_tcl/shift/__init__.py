"""Constructing and measuring distribution shift."""
