"""A language model as a coder. It is a model with predictions, and never a member."""
