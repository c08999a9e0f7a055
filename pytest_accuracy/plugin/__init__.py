"""Options, marker, fixture and the transport of results."""
