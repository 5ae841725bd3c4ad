"""From a table of any layout to rows in the plain form, for each of its variables."""
