"""A game for Card Arena. Its rules for people are in the Markdown file beside this one."""


class Duel:
    """One object is one game in progress."""

    seats = range(2, 5)
    public_moves = True  # Every seat may be told the others' moves.

    def __init__(self, players, chance, cards=5):
        """`chance` is a random.Random, and the only source of luck. Each further argument is an --option."""
        deck = list(range(1, players * cards + 4))
        chance.shuffle(deck)
        self.hands = [sorted(deck.pop() for _ in range(cards)) for _ in range(players)]
        self.aside = deck
        self.trick = []
        self.played = []
        self.points = [0] * players
        self.to_move = 0  # None when the game is over.

    def legal_moves(self):
        """A move is a number, a text or a tuple of those."""
        return self.hands[self.to_move]

    def apply(self, card):
        players = len(self.hands)
        self.hands[self.to_move].remove(card)
        self.trick.append(card)
        self.to_move = (self.to_move + 1) % players
        if len(self.trick) == players:
            winner = (self.to_move + self.trick.index(max(self.trick))) % players
            self.points[winner] += min(self.trick)
            self.played += self.trick
            self.trick = []
            self.to_move = winner if self.hands[winner] else None

    def view(self, seat):
        """All that the seat may know, and nothing else. Bots get it as JSON."""
        return {"hand": self.hands[seat], "trick": self.trick, "played": self.played, "points": self.points}

    def scores(self):
        """Asked once the game is over. The highest wins."""
        return self.points

    # The rest is optional.

    def redeal(self, seat, chance):
        """Shuffles all that `seat` cannot see. With it, `search` plays, and --check finds a view that leaks."""
        hidden = [self.aside, *(hand for other, hand in enumerate(self.hands) if other != seat)]
        unseen = sorted(card for cards in hidden for card in cards)
        chance.shuffle(unseen)
        for cards in hidden:
            cards[:] = sorted(unseen.pop() for _ in cards)

    @staticmethod
    def greedy(view, legal, chance):
        """The house bot `greedy`: it takes the trick as cheaply as it can, or else throws its lowest card."""
        winners = [card for card in legal if card > max(view["trick"], default=0)]
        return min(winners or legal)
