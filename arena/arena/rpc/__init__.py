"""The gRPC front: it turns messages into calls of the contest, and refusals into statuses."""
