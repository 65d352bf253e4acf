"""How results reach a page: figures, tables, glue and verdicts."""
