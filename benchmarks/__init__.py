"""Measures quality and speed beside the peers. Run each through its `make bench-*` target."""
