// Null and void: a pile of each colour in front of every seat. Each colour has a shape of its own too.
"use strict";

(() => {
  const VALUES = 12;
  const FIRST_PLACE_MOVE = 60;
  const SUITS = [
    ["blue", "M12 1c4 6 8 10 8 14.5a8 7.5 0 0 1-16 0C4 11 8 7 12 1z"],
    ["green", "M12 1l6 8h-3l7 10h-8v4h-4v-4H2L9 9H6z"],
    ["purple", "M12 0l9.5 12L12 24 2.5 12z"],
    ["red", "M12 22C5 16.5 1 13 1 8a5.8 5.8 0 0 1 11-2.5A5.8 5.8 0 0 1 23 8c0 5-4 8.5-11 14z"],
    ["yellow", "M12 1l3.3 7.3 7.9.8-5.9 5.4 1.7 7.8-7-4-7 4 1.7-7.8L.8 9.1l7.9-.8z"],
  ];

  function face(code) {
    const [colour, shape] = SUITS[Math.floor(code / VALUES)];
    const value = String(code % VALUES);
    return { name: `${colour} ${value}`, index: value, pip: shape, art: shape, look: `tinted ${colour}` };
  }

  function piles(board, seat) {
    const tops = board.scene.tops.slice(seat * SUITS.length, (seat + 1) * SUITS.length);
    const top = ([colour, shape], suit) =>
      tops[suit] < 0
        ? card({ ...NO_CARD, name: `no ${colour} pile`, art: shape })
        : card({ ...face(suit * VALUES + tops[suit]), pip: null, look: `solid ${colour}` });
    const shown = tops.reduce((sum, value) => sum + Math.max(value, 0), 0);
    return el("div", "shelf small", SUITS.map(top), el("small", "", `= ${shown}`));
  }

  /** The cards that a seat has placed, while the others cannot see them. */
  function placed(board, seat) {
    const { placed, hands, hand_sizes: sizes, seat: viewer } = board.scene;
    const seen = hands ? placed[seat] : seat === viewer ? placed : null;
    const dealt = Math.max(...sizes, sizes[viewer] + placed.length);
    const cards = seen?.map((code) => board.card(code)) ?? times(dealt - sizes[seat], () => card(FACE_DOWN));
    return el("div", "shelf small", cards.length ? cards : card(NO_CARD), el("small", "", "placed"));
  }

  DRAWINGS["null-and-void"] = {
    emblem: [[11], [36], [55]],
    face,
    seat: (board, seat) => [board.hand(seat), board.scene.placing ? placed(board, seat) : piles(board, seat)],
    middle(board) {
      if (board.scene.placing) return el("small", "", "The seats start their piles, face down.");
      const wasTrick = board.history.at(-1).deed < FIRST_PLACE_MOVE;
      return board.trick((code, look) => board.card(code, { key: code, look }), wasTrick);
    },
    prompt: (board) => (board.scene.placing ? "Place a card on your piles." : "Play a card."),
  };
})();
