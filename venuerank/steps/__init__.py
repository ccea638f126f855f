"""The pipeline: each step is one plain function of a workspace and a day."""
