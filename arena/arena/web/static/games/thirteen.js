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

  function row(table, seat) {
    const cards = table.scene.rows[seat].map((code, place) => table.card(code, { key: `${seat}-${place}-${code}` }));
    const [give] = table.offer(table.moves.filter((move) => move.seat === seat));
    if (give) {
      const name = seat === table.scene.seat ? "Keep it" : `Give it to ${table.cast.names[seat]}`;
      cards.push(card({ ...NO_CARD, name, art: "M9 2h6v10h6l-9 10-9-10h6z" }, { onPick: () => table.turn.play(give) }));
    }
    return fan(cards.length ? cards : [card(NO_CARD)]);
  }

  function progress(table, seat) {
    const [total, limit] = [table.scene.totals[seat], table.scene.limits[seat]];
    const meter = el("span", "meter", times(limit, (step) => el("i", step < total && "filled")));
    const served = table.scene.served[seat] ? "✓ served" : "waiting";
    return el("div", "shelf", meter, el("b", "", `${total} of ${limit}`), el("small", "status", served));
  }

  DRAWINGS.thirteen = {
    emblem: [[4, "4"], [34, "4d"], [25, "5++"]],
    face,
    seat: (table, seat) => [row(table, seat), progress(table, seat)],
    score: (table, seat) => [el("small", "", "bank "), `${table.scene.scores[seat]}+`],
    middle(table) {
      const { card: code, offered, last_round: isLast } = table.scene;
      for (const move of table.moves) {
        if (move.kind !== "give") table.choice(move, move.kind === "accept" ? "Accept it" : "Refuse it");
      }
      const top = table.scene.discard.at(-1);
      return [
        pile(table.scene.pile_size, isLast ? "Last pile" : "Pile"),
        pile(table.scene.packet_size, "Packet"),
        code > 0 && spot(offered ? "On offer" : "To give", table.card(code, { look: "marked" })),
        spot(`Discard: ${table.scene.discard.length}`, top ? table.card(top, { look: "dim" }) : card(NO_CARD)),
      ];
    },
    prompt: (table) => (table.scene.offered ? "Accept the card, or use up a hand to refuse it." : "Pick a row for the card."),
  };
})();
