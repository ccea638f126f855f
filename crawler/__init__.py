"""The outside world to clean records: fetching, markup, files and venue matching."""
