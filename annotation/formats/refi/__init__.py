"""REFI-QDA, by which NVivo, ATLAS.ti, MAXQDA and others exchange codebooks and projects.

Reading a project goes from `package` (the zip) through `contents` (its XML) and `texts` (with
`offsets`) to `project_rows` and `project_codebook`. `project_writer` goes the other way.
"""
