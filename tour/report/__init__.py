"""What a run shows: its reports in Markdown, JSON and HTML, and its live view."""
