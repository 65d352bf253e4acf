"""How result rows reach a page: statistics, printed tables, verdicts, theme and captions."""
