"""Tables from files, and to them."""
