"""Where blocks are played: in this process, on a Ray of our own, or on a cluster."""
