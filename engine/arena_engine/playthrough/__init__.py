from arena_engine.fast.playthrough import Playthrough

__all__ = ["Playthrough"]
