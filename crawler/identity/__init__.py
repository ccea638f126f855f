"""Which stored venue or review a finding is, so that nothing is doubled."""
