"""One interface to the frameworks, and an adapter for each. Only this package imports them."""
