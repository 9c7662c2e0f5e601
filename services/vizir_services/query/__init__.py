"""The query service: equal peers that share out the items, and answer as one."""
