package main

import "cardarena"

// A Turn has Game, Seat, Seed, Legal (the moves to choose from) and View (all that your seat knows).
// A Move has Text, Kind, Card, Value, Position and Seat; a number that it lacks is -1.
// To see a view: println(turn.View.String())

const SIMS = 0 // Try 200: the bot then looks ahead, through `arena engine`.

// In take-that, twists if it can, or else lays the card nearest to the row's last. Otherwise plays at random.
func choose(turn cardarena.Turn) cardarena.Move {
	if SIMS > 0 && !turn.IsGeneral {
		return turn.Move(cardarena.Ask(turn, map[string]any{"ask": "search", "sims": SIMS}).Get("move").Number())
	}
	best := turn.Legal[turn.Seed%len(turn.Legal)]
	if turn.Game != "take-that" {
		return best
	}
	row, nearest := turn.View.Get("row").Numbers(), 1000
	for _, move := range turn.Legal {
		if move.Kind == "twist" {
			return move
		}
		if move.Kind == "lay" && len(row) > 0 {
			last := row[len(row)-1]
			if gap := max(move.Card-last, last-move.Card); gap < nearest {
				best, nearest = move, gap
			}
		}
	}
	return best
}

func main() { cardarena.Run(choose) }
