"""Ground truth: which items are relevant to which."""
