"""The evaluation service: runs evaluations as queued jobs, and keeps their results in the store."""
