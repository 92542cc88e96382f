"""The steps of attempts on other machines, through Temporal. Nothing here is imported unless it is asked for."""
