package arena;

/** A number that the move does not name is -1. */
public record Move(int number, String text, String kind, int card, int value, int position, int seat) {}
