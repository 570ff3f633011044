"""The client's side of a server: its address, its gRPC calls, and the relay for a bot that dials in."""
