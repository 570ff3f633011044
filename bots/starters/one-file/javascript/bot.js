const { ask, run } = require("./arena.js");

// A turn has game, seat, seed, legal (the moves to choose from) and view (all that your seat knows).
// A move has text and kind, and may have card, value, position and seat.
// To see a view: console.log(turn.view);

const SIMS = 0; // Try 200: the bot then looks ahead, through `arena engine`.

// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
async function choose(turn) {
  if (SIMS > 0 && !turn.isGeneral) return turn.move((await ask(turn, { ask: "search", sims: SIMS })).move);
  const anyMove = turn.legal[turn.seed % turn.legal.length];
  if (turn.game !== "take-that" || turn.view.row.length === 0) return anyMove;
  const gap = (move) => Math.abs(move.card - turn.view.row.at(-1));
  const lays = turn.legal.filter((move) => move.kind === "lay").sort((a, b) => gap(a) - gap(b));
  return turn.legal.find((move) => move.kind === "twist") ?? lays[0] ?? anyMove;
}

run(choose);
