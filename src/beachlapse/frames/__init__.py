"""From image files to a table of dated, graded frames."""
