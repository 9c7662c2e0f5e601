"""`analyze`: the statistics of the descriptions themselves."""
