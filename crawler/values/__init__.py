"""Values as pages write them: ratings, counts, dates and opening hours."""
