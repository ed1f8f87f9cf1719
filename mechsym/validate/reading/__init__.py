"""From a file or an object to a `Log`: cells, then a table, then the columns that hold the motion."""
