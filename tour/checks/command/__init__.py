"""The `command` check, and what tells whether its pass proves anything."""
