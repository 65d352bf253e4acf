"""The baselines of the TCAD paper that no maintained package offers."""
