// Dealt: hands in their fixed order, reserve cards and tokens, and the trick's combinations.
"use strict";

(() => {
  // The kinds of deed, as views number them, each with the number of cards that it lays on the board.
  const KINDS = [[], ["solo", 1], ["run2", 2], ["pair", 2], ["run3", 3], ["triple", 3], ["stop", 1], ["draw", 1], ["insert", 0], ["take", 0]];
  const SIZES = Object.fromEntries(KINDS.slice(1));
  const TONES = ["blue", "green", "purple", "red"];
  const STAR = "M12 0l2.6 7.5L22 4l-4.5 8L22 20l-7.4-3.5L12 24l-2.6-7.5L2 20l4.5-8L2 4l7.4 3.5z";
  const SIGN = "M7.5 1h9L23 7.5v9L16.5 23h-9L1 16.5v-9zM5 10v4h14v-4z";
  const SPECIAL = {
    X: { index: "X", art: STAR, word: "any", look: "solid yellow" },
    stop: { pip: SIGN, art: SIGN, word: "stop", look: "solid red" },
    draw: { index: "+", big: "+3", word: "draw", look: "solid blue" },
  };

  const face = (code, name) => ({ name, ...(SPECIAL[name] ?? { index: name, big: name, look: TONES[(code - 1) % 4] }) });
  const reserveKey = (place) => `reserve ${place}`;

  /** The moves that put a card into the hand: the one just drawn, or the reserve card that was picked. */
  function insertions(board) {
    const place = [0, 1].find((each) => reserveKey(each) === board.turn?.picked);
    const code = board.scene.reserves[board.scene.to_move]?.[place];
    return board.moves.filter((move) => move.kind === "insert" || (move.kind === "take" && move.card === code));
  }

  function ownHand(board, codes) {
    const { picked, pick, play } = board.turn;
    const gaps = insertions(board);
    const plays = board.offer(board.moves).filter((move) => SIZES[move.kind]);
    const using = (place) => plays.filter((move) => move.position <= place && place < move.position + SIZES[move.kind]);
    for (const move of Number.isInteger(picked) ? using(picked) : []) {
      const cards = codes.slice(move.position, move.position + SIZES[move.kind]).map((code) => board.card(code));
      board.choice(move, [el("span", "mini", cards), move.text.replace(/ at \d+$/, "")]);
    }
    const draw = (code, place) => {
      if (!using(place).length) return board.card(code, { look: !gaps.length && "dim" });
      return board.card(code, { onPick: () => pick(place), look: place === picked && "picked" });
    };
    if (!gaps.length) return fan(codes.map(draw));
    const gap = (move) => {
      const node = button("↓", () => play(move), "gap");
      node.setAttribute("aria-label", `Put it at position ${move.position}`);
      return node;
    };
    return el("div", "spread", gaps.map((move, place) => [gap(move), place < codes.length && board.card(codes[place])]));
  }

  function hand(board, seat) {
    const codes = board.cardsOf(seat);
    if (!board.scene.in_round[seat]) return fan([el("small", "safe", "Out of cards, and safe")]);
    if (!codes) return board.hand(seat);
    return board.turn ? ownHand(board, codes) : fan(codes.map((code) => board.card(code)));
  }

  function reserves(board, seat) {
    const draw = (code, place) => {
      const takeable = seat === board.scene.seat && board.moves.some((move) => move.kind === "take" && move.card === code);
      const onPick = takeable && (() => board.turn.pick(reserveKey(place)));
      return board.card(code, { onPick, look: takeable && board.turn.picked === reserveKey(place) && "picked" });
    };
    const cards = board.scene.reserves[seat].map(draw);
    return el("div", "shelf small", times(2, (place) => cards[place] ?? card(NO_CARD)), el("small", "", "reserve"));
  }

  /** The round's moves in tricks, each with the cards that it laid. */
  function turns(board) {
    let used = 0;
    const all = board.history.map(({ seat, deed }) => {
      const [kind, size] = KINDS[Math.floor(deed / 100)];
      return { seat, deed, kind, first: used, codes: board.scene.played.slice(used, (used += size)) };
    });
    return all.filter((turn) => turn.kind !== "insert");
  }

  function trick(board) {
    const { leader, to_move: toMove, inserting, to_beat: toBeat, round } = board.scene;
    const begun = inserting || toMove !== leader;
    const opener = begun ? leader : board.before?.round === round ? board.before.leader : null;
    const all = turns(board);
    const start = all.findLastIndex((turn) => turn.seat === opener);
    if (start < 0) return spot([board.name(leader), " leads"], card(NO_CARD));
    const draw = ({ seat, deed, kind, first, codes }) => {
      const look = begun ? deed === toBeat && "marked" : "dim";
      const cards = codes.map((code, n) => board.card(code, { key: first + n, look }));
      const taken = card({ ...NO_CARD, name: "took a reserve card", word: "reserve" });
      return spot(board.label(seat), el("div", "spread", kind === "take" ? taken : cards));
    };
    const best = toBeat ? `To beat: ${KINDS[Math.floor(toBeat / 100)][0]} ${toBeat % 100}` : "Nothing to beat";
    return spot(begun && !inserting ? best : "Last trick", el("div", "spread", all.slice(start).map(draw)));
  }

  function drawnCard(board) {
    const { drawn, to_draw: left } = board.scene;
    return spot(`To insert: ${left}`, drawn ? board.card(drawn, { look: "marked" }) : card(FACE_DOWN));
  }

  DRAWINGS.dealt = {
    emblem: [[7, "7"], [13, "X"], [9, "9"]],
    face,
    seat: (board, seat) => [hand(board, seat), reserves(board, seat)],
    score(board, seat) {
      const count = board.scene.tokens[seat];
      const tokens = el("span", "shelf tokens", count ? times(count, () => el("i", "token")) : el("small", "", "no tokens"));
      tokens.setAttribute("role", "img");
      tokens.setAttribute("aria-label", (tokens.title = counted(count, "token")));
      return tokens;
    },
    middle: (board) => [pile(board.scene.pile_size), trick(board), board.scene.inserting && drawnCard(board)],
    prompt(board) {
      if (insertions(board).length) return "Pick the gap where the card goes.";
      if (board.turn.picked !== undefined) return "Pick what to play it as.";
      const takes = board.moves.filter((move) => move.kind === "take").length;
      if (takes === board.moves.length) return "You have nothing better: pick a reserve card.";
      return takes ? "Pick a card to play, or a reserve card to take." : "Pick a card to play.";
    },
  };
})();
