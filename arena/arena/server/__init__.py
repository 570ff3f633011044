"""The arena server: accounts, submissions and their trials, dialled-in bots, and the gRPC calls."""
