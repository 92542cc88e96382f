"""Files that code makes from the work of models: a table, replies joined, or a reply in a format that is not text."""
