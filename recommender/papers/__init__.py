"""Five published recommenders, composed from the product's parts. See docs/papers.md."""
