"""What exists only for speed: inner loops of the layers above, kept here because only the engine is compiled."""
