"""The planner, and the rules that every plan must keep."""
