// Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules.
// In a general game the catalogue is empty: read JSON.parse(turn.general.json) and turn.moveTexts.

import { ask } from "./engine";
import type { Catalogue__Output as Catalogue } from "./generated/arena_protocol/v1/Catalogue";
import type { Turn__Output as Turn } from "./generated/arena_protocol/v1/Turn";

const SIMS = 0; // Try 200: the bot then looks ahead, through `arena engine`.

/** In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random. */
export async function choose(turn: Turn, catalogue: Catalogue): Promise<number> {
  if (SIMS > 0 && !turn.general) return (await ask(turn, { ask: "search", sims: SIMS })).move;
  const last = turn.takeThat?.row.at(-1);
  if (last !== undefined) {
    const ofKind = (kind: string) => turn.legalMoves.filter((move) => catalogue.moves[move].kind === kind);
    const gap = (move: number) => Math.abs(catalogue.moves[move].card! - last);
    const best = ofKind("twist").at(0) ?? ofKind("lay").sort((a, b) => gap(a) - gap(b)).at(0);
    if (best !== undefined) return best;
  }
  return turn.legalMoves[turn.seed % turn.legalMoves.length];
}
