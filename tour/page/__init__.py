"""The review page of `tour open`. It reads a run as the reports do, and changes it only through `tour.api`."""
