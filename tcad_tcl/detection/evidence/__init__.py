"""Scale-free measures of a row against the known rows and a batch, and their learned weights."""
