// Package cardarena is the kit for a bot in one Go file: Run speaks the JSON lines, and calls your function for each
// turn.
package cardarena

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

// Move has -1 for a number that it does not name.
type Move struct {
	Number                      int
	Text, Kind                  string
	Card, Value, Position, Seat int
}

type Turn struct {
	Game                   string
	Seat, Seed, TimeLeftMs int
	Legal                  []Move
	View                   JSON
	Cards                  JSON // the name of each card code
	Message                JSON // the whole turn, as the referee sent it
	IsGeneral              bool // whether the game is not one of the five: a move then has only a text and a kind
}

// Move is the legal move with this number.
func (turn Turn) Move(number int) Move {
	for _, move := range turn.Legal {
		if move.Number == number {
			return move
		}
	}
	panic(fmt.Sprint(number, " is not a legal move"))
}

// JSON is a part of a message. A method that does not suit the part panics.
type JSON struct{ value any }

func (j JSON) At(index int) JSON { return JSON{j.value.([]any)[index]} }
func (j JSON) Number() int       { return int(j.Float()) }
func (j JSON) Float() float64    { return j.value.(float64) }
func (j JSON) IsTrue() bool      { return j.value.(bool) }
func (j JSON) IsNull() bool      { return j.value == nil }
func (j JSON) Text() string      { return j.value.(string) }
func (j JSON) String() string    { return fmt.Sprint(j.value) }

func (j JSON) Has(key string) bool {
	_, found := j.value.(map[string]any)[key]
	return found
}

func (j JSON) Get(key string) JSON {
	if !j.Has(key) {
		panic(fmt.Sprintf("there is no key %q", key))
	}
	return JSON{j.value.(map[string]any)[key]}
}

func (j JSON) Items() (items []JSON) {
	for _, item := range j.value.([]any) {
		items = append(items, JSON{item})
	}
	return items
}

func (j JSON) Numbers() (numbers []int) {
	for _, item := range j.Items() {
		numbers = append(numbers, item.Number())
	}
	return numbers
}

type object = map[string]any

// Run plays until the referee hangs up. A panic in choose costs that match alone.
func Run(choose func(Turn) Move) {
	// Answers get standard output to themselves, and whatever the bot prints goes to its log.
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr
	out.Encode(object{"hello": object{"protocol_version": 1, "batch_size": 256, "any_game": true}})
	catalogues := map[string]JSON{}
	for response := (JSON{}); in.Decode(&response.value) == nil; {
		if response.Has("welcome") {
			for _, catalogue := range response.Get("welcome").Get("catalogues").Items() {
				catalogues[catalogue.Get("game").Text()] = catalogue
			}
		}
		for _, turn := range response.Get("turns").Items() {
			out.Encode(object{"answers": []object{answer(choose, turn, catalogues[turn.Get("game").Text()])}})
		}
	}
}

func answer(choose func(Turn) Move, turn, catalogue JSON) (made object) {
	made = object{"turn_id": turn.Get("id").Number()}
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", cause, debug.Stack())
			made["error"] = fmt.Sprint("panic: ", cause, where())
		}
	}()
	made["move"] = choose(readTurn(turn, catalogue)).Number
	return made
}

// where is the innermost line on the stack that is the bot's own.
func where() string {
	if _, rest, found := strings.Cut(string(debug.Stack()), "/bot.go:"); found {
		return " (bot.go:" + strings.Fields(rest)[0] + ")"
	}
	return ""
}

func readTurn(message, catalogue JSON) Turn {
	turn := Turn{Game: message.Get("game").Text(), Seat: message.Get("seat").Number(), Seed: message.Get("seed").Number(),
		TimeLeftMs: message.Get("time_left_ms").Number(), Message: message, IsGeneral: message.Has("general")}
	numbers := message.Get("legal_moves").Numbers()
	if turn.IsGeneral {
		if err := json.Unmarshal([]byte(message.Get("general").Get("json").Text()), &turn.View.value); err != nil {
			panic(err)
		}
		for index, text := range message.Get("move_texts").Items() {
			kind, _, _ := strings.Cut(text.Text(), " ")
			turn.Legal = append(turn.Legal, Move{numbers[index], text.Text(), kind, -1, -1, -1, -1})
		}
		return turn
	}
	turn.View, turn.Cards = message.Get(strings.ReplaceAll(turn.Game, "-", "_")), catalogue.Get("cards")
	for _, number := range numbers {
		move := catalogue.Get("moves").At(number)
		field := func(key string) int {
			if move.Has(key) {
				return move.Get(key).Number()
			}
			return -1
		}
		turn.Legal = append(turn.Legal, Move{number, move.Get("text").Text(), move.Get("kind").Text(),
			field("card"), field("value"), field("position"), field("seat")})
	}
	return turn
}
