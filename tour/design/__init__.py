"""The design method: one author who knows everything, and blind reviewers who know only the document."""
