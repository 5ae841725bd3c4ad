"""The plain form that every file is brought to: its rows, and their answers and dates."""
