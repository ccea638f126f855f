"""What every package agrees on: the tables' columns and types, time precision and distance."""
