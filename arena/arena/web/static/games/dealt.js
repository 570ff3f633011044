// Dealt: hands in their fixed order, reserve cards and tokens, and the trick's combinations.
"use strict";

(() => {
  // The kinds of deed, as views number them, each with the number of cards that it lays on the table.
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
  function insertions(table) {
    const place = [0, 1].find((each) => reserveKey(each) === table.turn?.picked);
    const code = table.scene.reserves[table.scene.to_move]?.[place];
    return table.moves.filter((move) => move.kind === "insert" || (move.kind === "take" && move.card === code));
  }

  function ownHand(table, codes) {
    const { picked, pick, play } = table.turn;
    const gaps = insertions(table);
    const plays = table.offer(table.moves).filter((move) => SIZES[move.kind]);
    const using = (place) => plays.filter((move) => move.position <= place && place < move.position + SIZES[move.kind]);
    for (const move of Number.isInteger(picked) ? using(picked) : []) {
      const cards = codes.slice(move.position, move.position + SIZES[move.kind]).map((code) => table.card(code));
      table.choice(move, [el("span", "mini", cards), move.text.replace(/ at \d+$/, "")]);
    }
    const draw = (code, place) => {
      if (!using(place).length) return table.card(code, { look: !gaps.length && "dim" });
      return table.card(code, { onPick: () => pick(place), look: place === picked && "picked" });
    };
    if (!gaps.length) return fan(codes.map(draw));
    const gap = (move) => {
      const node = button("↓", () => play(move), "gap");
      node.setAttribute("aria-label", `Put it at position ${move.position}`);
      return node;
    };
    return el("div", "spread", gaps.map((move, place) => [gap(move), place < codes.length && table.card(codes[place])]));
  }

  function hand(table, seat) {
    const codes = table.cardsOf(seat);
    if (!table.scene.in_round[seat]) return fan([el("small", "safe", "Out of cards, and safe")]);
    if (!codes) return table.hand(seat);
    return table.turn ? ownHand(table, codes) : fan(codes.map((code) => table.card(code)));
  }

  function reserves(table, seat) {
    const draw = (code, place) => {
      const takeable = seat === table.scene.seat && table.moves.some((move) => move.kind === "take" && move.card === code);
      const onPick = takeable && (() => table.turn.pick(reserveKey(place)));
      return table.card(code, { onPick, look: takeable && table.turn.picked === reserveKey(place) && "picked" });
    };
    const cards = table.scene.reserves[seat].map(draw);
    return el("div", "shelf small", times(2, (place) => cards[place] ?? card(NO_CARD)), el("small", "", "reserve"));
  }

  /** The round's moves in tricks, each with the cards that it laid. */
  function turns(table) {
    let used = 0;
    const all = table.history.map(({ seat, deed }) => {
      const [kind, size] = KINDS[Math.floor(deed / 100)];
      return { seat, deed, kind, first: used, codes: table.scene.played.slice(used, (used += size)) };
    });
    return all.filter((turn) => turn.kind !== "insert");
  }

  function trick(table) {
    const { leader, to_move: toMove, inserting, to_beat: toBeat, round } = table.scene;
    const begun = inserting || toMove !== leader;
    const opener = begun ? leader : table.before?.round === round ? table.before.leader : null;
    const all = turns(table);
    const start = all.findLastIndex((turn) => turn.seat === opener);
    if (start < 0) return spot([table.name(leader), " leads"], card(NO_CARD));
    const draw = ({ seat, deed, kind, first, codes }) => {
      const look = begun ? deed === toBeat && "marked" : "dim";
      const cards = codes.map((code, n) => table.card(code, { key: first + n, look }));
      const taken = card({ ...NO_CARD, name: "took a reserve card", word: "reserve" });
      return spot(table.label(seat), el("div", "spread", kind === "take" ? taken : cards));
    };
    const best = toBeat ? `To beat: ${KINDS[Math.floor(toBeat / 100)][0]} ${toBeat % 100}` : "Nothing to beat";
    return spot(begun && !inserting ? best : "Last trick", el("div", "spread", all.slice(start).map(draw)));
  }

  function drawnCard(table) {
    const { drawn, to_draw: left } = table.scene;
    return spot(`To insert: ${left}`, drawn ? table.card(drawn, { look: "marked" }) : card(FACE_DOWN));
  }

  DRAWINGS.dealt = {
    emblem: [[7, "7"], [13, "X"], [9, "9"]],
    face,
    seat: (table, seat) => [hand(table, seat), reserves(table, seat)],
    score(table, seat) {
      const count = table.scene.tokens[seat];
      const tokens = el("span", "shelf tokens", count ? times(count, () => el("i", "token")) : el("small", "", "no tokens"));
      tokens.setAttribute("role", "img");
      tokens.setAttribute("aria-label", (tokens.title = counted(count, "token")));
      return tokens;
    },
    middle: (table) => [pile(table.scene.pile_size), trick(table), table.scene.inserting && drawnCard(table)],
    prompt(table) {
      if (insertions(table).length) return "Pick the gap where the card goes.";
      if (table.turn.picked !== undefined) return "Pick what to play it as.";
      const takes = table.moves.filter((move) => move.kind === "take").length;
      if (takes === table.moves.length) return "You have nothing better: pick a reserve card.";
      return takes ? "Pick a card to play, or a reserve card to take." : "Pick a card to play.";
    },
  };
})();
