"""What code can check by itself: mechanical criteria, quotes, figures and symbols."""
