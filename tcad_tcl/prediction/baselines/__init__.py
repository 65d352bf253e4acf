"""The baselines of the TCL paper."""
