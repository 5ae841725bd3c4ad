"""From a file's bytes to tables and text, before anything is known about what they mean."""
