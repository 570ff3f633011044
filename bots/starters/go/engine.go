// Looking ahead: `arena engine` has the rules of the five games. The manual's "Look ahead" page lists its requests.
package main

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"

	"google.golang.org/protobuf/proto"

	arena "bot/arena_protocol/v1"
)

// Each request fills some of these fields.
type engineAnswer struct {
	Move, State, Seat           int32
	Moves, Legal, Scores, Ranks []int32
	Values                      []float64
	Turn                        json.RawMessage
	Error                       string
}

var engine struct {
	requests  *json.Encoder
	answers   *json.Decoder
	knownTurn int64
}

func startEngine() {
	command := exec.Command("arena", "engine")
	command.Stderr = os.Stderr
	in, inError := command.StdinPipe()
	out, outError := command.StdoutPipe()
	if err := errors.Join(inError, outError, command.Start()); err != nil {
		panic(fmt.Sprint("arena engine cannot be started: ", err))
	}
	engine.requests, engine.answers, engine.knownTurn = json.NewEncoder(in), json.NewDecoder(out), -1
}

// ask sends a request about the turn, such as {"ask": "search"}. The first call starts the engine.
func ask(turn *arena.Turn, request map[string]any) (answer engineAnswer) {
	if engine.requests == nil {
		startEngine()
	}
	if id := turn.Id; id != engine.knownTurn {
		request = maps.Clone(request)
		bytes, err := proto.Marshal(turn)
		if err != nil {
			fail(err)
		}
		request["turn"], engine.knownTurn = hex.EncodeToString(bytes), id
	}
	if err := engine.requests.Encode(request); err != nil {
		fail(err)
	}
	if err := engine.answers.Decode(&answer); err != nil {
		fail(err)
	}
	if answer.Error != "" {
		fail(answer.Error)
	}
	return answer
}

func fail(cause any) {
	engine.knownTurn = -1 // It may be the turn that was refused.
	panic(fmt.Sprint("arena engine: ", cause))
}
