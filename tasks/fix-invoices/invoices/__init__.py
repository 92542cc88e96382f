"""Invoice totals and payment schedules. Amounts are whole cents."""
