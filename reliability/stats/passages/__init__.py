"""Agreement on marked passages: uα and pairwise F1, with intervals. See docs/statistics.md."""
