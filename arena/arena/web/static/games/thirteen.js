// Thirteen: each seat's row on its way to the limit, and the card to be given.
"use strict";

(() => {
  const PLUS = "M9 2h6v7h7v6h-7v7H9v-7H2V9h7z";
  const PLUSES = "M5 2h4v4h4v4H9v4H5v-4H1V6h4zm10 8h4v4h4v4h-4v4h-4v-4h-4v-4h4z";
  const NEXT_CARD = "M3 6h4v13h9v4H3zM9 1h12v16H9zm5 3v5h-3l4 5 4-5h-3V4z";
  const SPECIAL = {
    arrow: { art: "M11 3v6h12v6H11v6L1 12z", look: "solid purple" },
    limit: { big: "18", look: "solid blue" },
    hand: {
      art: "M6 13V5a1.5 1.5 0 0 1 3 0v6h.7V2.5a1.5 1.5 0 0 1 3 0V11h.7V3.5a1.5 1.5 0 0 1 3 0V11h.7V6.5a1.5 1.5 0 0 1 3 0V16c0 4-3 7-7 7-3 0-5-1.5-6.5-4L2 13.5c-.8-1.7 1.3-2.7 2.4-1.5z",
      look: "solid yellow",
    },
    "+": { art: PLUS, word: "bank", look: "solid green" },
    "++": { art: PLUSES, word: "bank", look: "solid green" },
  };
  const SIGNS = {
    "": { look: "" },
    "+": { mark: "+", art: PLUS, look: "tinted green" },
    "++": { mark: "++", art: PLUSES, look: "tinted green" },
    d: { mark: "d", art: NEXT_CARD, word: "draw", look: "tinted red" },
  };

  function face(code, name) {
    if (name in SPECIAL) return { name, word: name, ...SPECIAL[name] };
    return { name, index: name[0], big: name.length === 1 && name, ...SIGNS[name.slice(1)] };
  }

  function row(board, seat) {
    const cards = board.scene.rows[seat].map((code, place) => board.card(code, { key: `${seat}-${place}-${code}` }));
    const [give] = board.offer(board.moves.filter((move) => move.seat === seat));
    if (give) {
      const name = seat === board.scene.seat ? "Keep it" : `Give it to ${board.match.names[seat]}`;
      cards.push(card({ ...NO_CARD, name, art: "M9 2h6v10h6l-9 10-9-10h6z" }, { onPick: () => board.turn.play(give) }));
    }
    return fan(cards.length ? cards : [card(NO_CARD)]);
  }

  function progress(board, seat) {
    const [total, limit] = [board.scene.totals[seat], board.scene.limits[seat]];
    const meter = el("span", "meter", times(limit, (step) => el("i", step < total && "filled")));
    const served = board.scene.served[seat] ? "✓ served" : "waiting";
    return el("div", "shelf", meter, el("b", "", `${total} of ${limit}`), el("small", "status", served));
  }

  function sumOfBank(board, seat) {
    const title = "The sum of the banked values, which breaks ties";
    return Object.assign(el("small", "", ` sum ${board.scene.banked_values[seat]}`), { title });
  }

  DRAWINGS.thirteen = {
    emblem: [[4, "4"], [34, "4d"], [25, "5++"]],
    face,
    seat: (board, seat) => [row(board, seat), progress(board, seat)],
    score: (board, seat) => [el("small", "", "bank "), `${board.scene.scores[seat]}+`, sumOfBank(board, seat)],
    middle(board) {
      const { card: code, offered, last_round: isLast } = board.scene;
      for (const move of board.moves) {
        if (move.kind !== "give") board.choice(move, move.kind === "accept" ? "Accept it" : "Refuse it");
      }
      const top = board.scene.discard.at(-1);
      return [
        pile(board.scene.pile_size, isLast ? "Last pile" : "Pile"),
        pile(board.scene.packet_size, "Packet"),
        code > 0 && spot(offered ? "On offer" : "To give", board.card(code, { look: "marked" })),
        spot(`Discard: ${board.scene.discard.length}`, top ? board.card(top, { look: "dim" }) : card(NO_CARD)),
      ];
    },
    prompt: (board) => (board.scene.offered ? "Accept the card, or use up a hand to refuse it." : "Pick a row for the card."),
  };
})();
