"""The driver's side of play: cutting a schedule into blocks, giving them to workers, and trying again."""
