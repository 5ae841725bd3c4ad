from datetime import timedelta

# Figures this fresh will do, or an open page would keep a worker busy while people annotate.
LAG = timedelta(seconds=10)
