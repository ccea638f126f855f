"""What an operator does to a home by hand: rollback, backup, restore and forget."""
