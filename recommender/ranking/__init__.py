"""From a query to ranked venues with reasons."""
