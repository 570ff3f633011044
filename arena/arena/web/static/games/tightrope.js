// Tightrope: the stake and the trick in the middle, and each seat's sticks.
"use strict";

(() => {
  const HIDDEN = 0;
  const WALKER =
    "M12 1a2.2 2.2 0 1 1 0 4.4A2.2 2.2 0 0 1 12 1zM10.4 6.2h3.2V9H24v1.3H13.6v3.2l3 4.5-1.4 1-3-3.8.6 6.3H20V23H4v-1.5h6.7" +
    "l-.3-8v-3.2H0V9h10.4z";

  function scoreCard(name) {
    const colour = name.match(/blue|red/)?.[0];
    const face = colour
      ? { name: `${colour} zero`, big: "0", word: colour, look: `solid ${colour}` }
      : { name: `score card ${name}`, big: name, word: "stake", look: "solid yellow" };
    return card(face);
  }

  function stake(board) {
    const { score_cards: turned, stake, blue_paid: blue, red_paid: red } = board.scene;
    const names = turned.map((code) => board.match.card_names[code]);
    // This trick's score cards are those since the number before.
    const own = names.slice(names.slice(0, -1).findLastIndex((name) => !isNaN(name)) + 1);
    const paid = [blue && `highest takes ${stake} blue`, red && `lowest takes ${stake} red`].filter(Boolean);
    return spot(paid.map((line) => el("div", "", line)), el("div", "spread", own.map(scoreCard)));
  }

  function sticks(balance) {
    const colour = balance > 0 ? "blue" : "red";
    const size = Math.abs(balance);
    const words = size ? counted(size, `${colour} stick`) : "no sticks";
    return el("div", "shelf", el("span", ["sticks", colour], times(size, () => el("i"))), el("small", "", words));
  }

  DRAWINGS.tightrope = {
    emblem: [[3, "3"], [26, "26"], [48, "48"]],
    // The walker leans towards the sticks that the card is likely to take.
    face: (code, name) => ({
      name,
      index: name,
      art: WALKER,
      tilt: (code - 25.5) * 0.9,
      look: code <= 17 ? "red" : code >= 34 ? "blue" : "purple",
    }),
    seat: (board, seat) => [board.hand(seat), sticks(board.scene.sticks[seat])],
    middle: (board) => [
      stake(board),
      board.trick((code, look) => (code === HIDDEN ? card(FACE_DOWN) : board.card(code, { key: code, look }))),
    ],
    prompt: () => "Play a card.",
  };
})();
