"""The wire between the arena and its bots: gRPC messages, channels, and views to and from bytes."""
