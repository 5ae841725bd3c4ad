"""Archives of one project, and backups of a whole installation. Both are dumps of tables."""
