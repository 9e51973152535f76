"""The methods of an `Analysis`, by subject. They read stored arrays, and never run the network."""
