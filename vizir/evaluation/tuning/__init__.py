"""`tune`: learns a scheme from labels."""
