"""A stored installation in which everything has happened, and some of it can still be undone."""
