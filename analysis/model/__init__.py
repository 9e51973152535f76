"""The part of the analysis that runs the network. It needs torch, so it is imported only for real work."""
