"""Marked passages in files. Whatever the file, their plain form has a row for each passage."""
