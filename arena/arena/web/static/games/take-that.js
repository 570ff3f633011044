// Take that: the row with its toads, and the pile.
"use strict";

(() => {
  const TOAD =
    "M7 3a3.6 3.6 0 0 1 3.5 2.8h3A3.6 3.6 0 1 1 20 8.6c1.3 1.2 2 2.7 2 4.4 0 2-1 3.7-2.8 5L23 21h-7l-.5-1.4a14 14 0 0 1-7 0" +
    "L8 21H1l3.8-3C3 16.7 2 15 2 13c0-1.7.7-3.2 2-4.4A3.6 3.6 0 0 1 7 3zm0 2.2a1.4 1.4 0 1 0 0 2.8 1.4 1.4 0 0 0 0-2.8z" +
    "m10 0a1.4 1.4 0 1 0 0 2.8 1.4 1.4 0 0 0 0-2.8zM5.5 12c2.5 5.3 10.5 5.3 13 0-4 2.6-9 2.6-13 0z";
  const TONES = ["blue", "purple", "red", "yellow"];

  function face(code, name) {
    if (name[0] === name[1]) return { name: `toad ${name}`, index: name, art: TOAD, word: "toad", look: "solid green" };
    return { name, index: name, big: name, word: `⇄ ${name[1]}${name[0]}`, look: TONES[name[0] % TONES.length] };
  }

  function row(board) {
    const codes = board.scene.row;
    const cards = codes.map((code) => board.card(code, { key: code, look: code === codes.at(-1) && "marked" }));
    for (const move of board.moves.filter((each) => each.kind === "take")) board.choice(move, "Take the row");
    return spot(codes.length ? `The row ends in ${codes.at(-1)}` : "The row is empty", fan(codes.length ? cards : [card(NO_CARD)]), "long");
  }

  function penalties(board, seat) {
    const count = board.scene.penalty_counts[seat];
    const cards = board.scene.penalties?.[seat].map((code) => board.card(code)) ?? times(count, () => card(FACE_DOWN));
    return count > 0 && el("div", "shelf small", cards, el("small", "", counted(count, "penalty card")));
  }

  DRAWINGS["take-that"] = {
    emblem: [[49, "49"], [94, "94"], [55, "55"]],
    face,
    seat: (board, seat) => [board.hand(seat), penalties(board, seat)],
    middle: (board) => [pile(board.scene.pile_size), row(board)],
    prompt(board) {
      if (board.turn.picked !== undefined) return "Lay it, or twist with it?";
      if (!board.scene.row.length) return "Lay a card to start the row.";
      return board.moves.length > 1 ? "Lay or twist a card, or take the row." : "No card fits.";
    },
  };
})();
