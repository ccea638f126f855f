"""A page to what it says about venues and reviews: markup, recipes and links."""
