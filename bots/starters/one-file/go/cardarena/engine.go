package cardarena

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
)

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

// Ask sends `arena engine` a request about the turn, such as {"ask": "search"}. The first call starts the engine.
// The manual's "Look ahead" page lists the requests.
func Ask(turn Turn, request map[string]any) (answer JSON) {
	if engine.requests == nil {
		startEngine()
	}
	if id := int64(turn.Message.Get("id").Number()); id != engine.knownTurn {
		request = maps.Clone(request)
		request["turn"], engine.knownTurn = turn.Message.value, id
	}
	if err := engine.requests.Encode(request); err != nil {
		fail(err)
	}
	if err := engine.answers.Decode(&answer.value); err != nil {
		fail(err)
	}
	if answer.Has("error") {
		fail(answer.Get("error"))
	}
	return answer
}

func fail(cause any) {
	engine.knownTurn = -1 // It may be the turn that was refused.
	panic(fmt.Sprint("arena engine: ", cause))
}
