// Your strategy. The files in proto/ explain every field, and `arena games GAME` gives the rules.
// In a general game the catalogue is nil: read turn.GetGeneral().Json and turn.MoveTexts.
package main

import (
	"math"

	arena "bot/arena_protocol/v1"
)

const SIMS = 0 // Try 200: the bot then looks ahead, through `arena engine`.

// In take-that, choose twists if it can, or else lays the card nearest to the row's last. Otherwise it plays at random.
func choose(turn *arena.Turn, catalogue *arena.Catalogue) int32 {
	if SIMS > 0 && turn.GetGeneral() == nil {
		return ask(turn, map[string]any{"ask": "search", "sims": SIMS}).Move
	}
	best := turn.LegalMoves[turn.Seed%int64(len(turn.LegalMoves))]
	if row := turn.GetTakeThat().GetRow(); len(row) > 0 {
		last, nearest := row[len(row)-1], int32(math.MaxInt32)
		for _, number := range turn.LegalMoves {
			move := catalogue.Moves[number]
			if move.Kind == "twist" {
				return number
			}
			if gap := max(move.GetCard()-last, last-move.GetCard()); move.Kind == "lay" && gap < nearest {
				best, nearest = number, gap
			}
		}
	}
	return best
}
