"""Files that code puts together from the work of a family: a table, or its replies joined."""
