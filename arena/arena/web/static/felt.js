// The board. It draws one scene: the engine's whole position, or one seat's view. It knows no rules.
"use strict";

/**
 * Each game's drawing, by its id; general games share the one with no id.
 * A drawing has any of these; PLAIN stands in for those that it lacks.
 *   face(code, name)     how a card looks
 *   emblem               three [code, name] pairs that stand for the game
 *   seat(board, seat)    what lies in front of a seat
 *   middle(board)        what lies between the seats
 *   score(board, seat)   what stands beside a seat's name
 *   prompt(board)        what to tell a person whose turn it is
 */
const DRAWINGS = {};

const SHOWN_BY_THE_BOARD = ["seat", "players", "to_move", "round", "scores", "history", "hand", "hands", "hand_sizes"];

const PLAIN = {
  face: (code, name) => ({ name, index: name }),
  seat: (board, seat) => board.hand(seat),
  score: (board, seat) => [el("small", "", "score "), board.scene.scores[seat]],
  prompt: () => "Choose a move.",
  middle(board) {
    const show = (name, value) => {
      if (!board.match.card_fields.includes(name)) return JSON.stringify(value);
      const codes = [value].flat(2).filter((code) => code in board.match.card_names);
      return el("span", "mini spread", codes.map((code) => board.card(code)));
    };
    const fields = Object.entries(board.scene).filter(([name]) => !SHOWN_BY_THE_BOARD.includes(name));
    const lines = fields.map(([name, value]) => [el("dt", "", name.replaceAll("_", " ")), el("dd", "", show(name, value))]);
    return el("dl", "facts", lines);
  },
};

/** What a drawing is given. `match` has what stays the same all game, such as names; `before` is the previous scene.
 * `turn` is there only while a person is to move: {moves, picked, pick(what), play(move)}. */
class Board {
  constructor(match, scene, before, turn) {
    Object.assign(this, { match, scene, before, turn });
    this.drawing = { ...PLAIN, ...DRAWINGS[match.general ? "" : match.game] };
    this.moves = turn?.moves ?? [];
    this.choices = [];
    this.offered = new Set();
  }

  card(code, options) {
    return card(this.drawing.face(code, this.match.card_names[code]), options);
  }

  /** The cards of a seat's hand, if the viewer may see them. */
  cardsOf(seat) {
    return this.scene.hands?.[seat] ?? (seat === this.scene.seat ? this.scene.hand : undefined);
  }

  /** The round's public moves, each as its seat and what it did. */
  get history() {
    return this.scene.history.map((entry) => ({ seat: Math.floor(entry / 1000), deed: entry % 1000 }));
  }

  /** Says that the drawing gives a way to make these moves. Any other move gets a plain button. */
  offer(moves) {
    for (const move of moves) this.offered.add(move);
    return moves;
  }

  /** Adds a button under the board. */
  choice(move, content) {
    this.offer([move]);
    this.choices.push(button(content, () => this.turn.play(move), "button primary"));
  }

  /** A hand in which a click plays a card, or asks which move is meant if the card has several. */
  hand(seat) {
    const codes = this.cardsOf(seat);
    if (!codes) return this.scene.hand_sizes && closedFan(this.scene.hand_sizes[seat]);
    const draw = (code, place) => {
      const key = codes.indexOf(code) === place ? code : undefined;
      if (!this.turn) return this.card(code, { key });
      const moves = this.offer(this.moves.filter((move) => move.card === code));
      const picked = this.turn.picked === place;
      if (picked) moves.forEach((move) => this.choice(move, move.text));
      const onPick = () => (moves.length === 1 ? this.turn.play(moves[0]) : this.turn.pick(place));
      return this.card(code, moves.length ? { key, onPick, look: picked && "picked" } : { key, look: "dim" });
    };
    return fan(codes.map(draw));
  }

  /** A trick with a card from each seat: the one under way, or until that has a card, the one just finished. */
  trick(draw, lastIsOver = true) {
    const { trick, leader, players } = this.scene;
    const last = this.history.slice(-players);
    const over = !trick.length && last.length === players && lastIsOver;
    const plays = over ? last : times(players, (n) => ({ seat: (leader + n) % players, deed: trick[n] }));
    const place = ({ seat, deed }) =>
      spot(this.label(seat), deed === undefined ? card(NO_CARD) : draw(deed, over && seat === leader && "marked"));
    const caption = over ? ["Last trick, won by ", this.name(leader)] : "This trick";
    return spot(caption, el("div", "spread", plays.map(place)));
  }

  /** For a narrow place, where the name may be cut short. */
  label(seat) {
    return [el("span", "number", seat + 1), this.name(seat)];
  }

  name(seat) {
    return el("bdi", "", this.match.names[seat]);
  }
}

/** Draws a scene in `felt`, and gives the Board. `extra` may have `before`, `turn`, `ranks`, `badges`, `moving`
 * and `roundOver`. */
function drawBoard(felt, match, scene, extra = {}) {
  const board = new Board(match, scene, extra.before, extra.turn);
  const over = scene.to_move < 0 && !extra.roundOver;
  const teams = new Set(match.sides).size < scene.players;
  const drawSeat = (seat) => {
    const badges = (extra.badges?.(seat) ?? []).map((text) => el("span", "badge", text));
    if (teams) badges.push(el("span", "badge", `team ${"AB"[match.sides[seat]]}`));
    if (seat === scene.to_move) badges.push(el("span", "badge bright", "to move"));
    if (over && extra.ranks) badges.push(el("span", ["badge", extra.ranks[seat] === 1 && "bright"], ordinal(extra.ranks[seat])));
    const score = el("span", "score", board.drawing.score(board, seat));
    const header = el("header", "", el("span", "number", seat + 1), el("b", "", board.name(seat)), badges, score);
    const node = el("section", ["seat", seat === scene.to_move && "to-move"], header, board.drawing.seat(board, seat));
    node.dataset.seat = seat;
    node.setAttribute("aria-label", `Seat ${seat + 1}: ${match.names[seat]}`);
    return node;
  };
  const own = scene.seat ?? 0;
  const places = extra.moving ? placesOfCards(felt) : null;
  felt.replaceChildren(
    el("span", "round", over ? "Game over" : match.general ? "In play" : `Round ${scene.round + 1}${extra.roundOver ? " ends" : ""}`),
    el("div", "others small", times(scene.players - 1, (n) => drawSeat((own + 1 + n) % scene.players))),
    el("div", "middle-ground", board.drawing.middle(board)),
    el("div", "own", drawSeat(own)),
  );
  for (const move of board.moves.filter((each) => !board.offered.has(each))) board.choice(move, move.text);
  if (places && extra.before?.round === scene.round) slideCards(felt, places, extra.before.to_move);
  return board;
}

function placesOfCards(felt) {
  return new Map([...felt.querySelectorAll("[data-key]")].map((node) => [node.dataset.key, node.getBoundingClientRect()]));
}

/** Each card slides from where it was. A new one comes from the seat that moved, or goes to a seat from the middle. */
function slideCards(felt, places, mover) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const [seat, middle] = [`[data-seat="${mover}"]`, ".middle-ground"].map((part) => felt.querySelector(part));
  for (const node of felt.querySelectorAll("[data-key]")) {
    const to = node.getBoundingClientRect();
    const from = places.get(node.dataset.key) ?? (middle.contains(node) ? seat : middle).getBoundingClientRect();
    const x = from.x + from.width / 2 - to.x - to.width / 2;
    const y = from.y + from.height / 2 - to.y - to.height / 2;
    if (Math.abs(x) + Math.abs(y) < 1) continue;
    node.animate({ transform: [`translate(${x}px, ${y}px)`, "none"] }, { duration: 260, easing: "ease-out" });
  }
}

/** How many pixels of the viewer's own seat lie under the caption, which sticks to the foot of the window. */
function coveredPixels(felt) {
  const own = felt.querySelector(".own");
  return own ? own.getBoundingClientRect().bottom - felt.nextElementSibling.getBoundingClientRect().top : 0;
}

function uncoverOwnSeat(felt) {
  if (coveredPixels(felt) > 0) scrollBy(0, coveredPixels(felt) + 12);
}

function drawEmblems() {
  for (const node of document.querySelectorAll("[data-emblem]")) {
    const drawing = DRAWINGS[node.dataset.emblem];
    const faces = drawing?.emblem?.map((each) => drawing.face(...each)) ?? times(3, () => FACE_DOWN);
    node.setAttribute("aria-hidden", "true");
    node.replaceChildren(...faces.map((face) => card(face)));
  }
}

document.addEventListener("DOMContentLoaded", drawEmblems);
document.addEventListener("refreshed", drawEmblems);

// The address holds the game, or the move and the viewer, so the skip link must leave it alone.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  Object.assign(document.querySelector("main"), { tabIndex: -1 }).focus();
});
