"""The tables, figures and verdicts of each notebook, in a module of the notebook's name."""
