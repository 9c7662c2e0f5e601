"""The one interface that every door calls."""
