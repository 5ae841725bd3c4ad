"""Starting a project from a sheet of answers, whose questions and labels become its codebook."""
