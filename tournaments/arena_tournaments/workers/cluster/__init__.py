"""Ray, kept private: a node on this machine for one run, or the nodes of a cluster."""
