// The connection to the referee. Your strategy goes in choose.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	arena "bot/arena_protocol/v1"
)

func main() {
	log.SetFlags(0)
	// The clock is charged for every thread, so a second one gains nothing, and it spins while it looks for work.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400) // Decoding turns makes much short-lived garbage.
	address := os.Getenv("ARENA_BOT_ADDRESS")
	if address == "" {
		log.Fatal("ARENA_BOT_ADDRESS is not set, because the arena starts its bots. Try: arena check .")
	}
	if err := play(address, os.Getenv("ARENA_BOT_TOKEN")); err != nil && !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func play(address, token string) error {
	// With windows this large, a whole batch arrives in one piece.
	channel, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithInitialWindowSize(4<<20), grpc.WithInitialConnWindowSize(4<<20))
	if err != nil {
		return err
	}
	defer channel.Close()
	authorized := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+token)
	stream, err := arena.NewPlayServiceClient(channel).Play(authorized)
	if err != nil {
		return err
	}
	// A failed Send needs no handling: the next Recv gives the reason.
	_ = stream.Send(&arena.PlayRequest{Hello: &arena.Hello{ProtocolVersion: 1, BatchSize: 1024, AnyGame: true}})

	out := &outbox{stream: stream}
	catalogues := map[string]*arena.Catalogue{}
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, catalogue := range response.GetWelcome().GetCatalogues() {
			catalogues[catalogue.Game] = catalogue
		}
		for _, turn := range response.Turns {
			out.add(answer(turn, catalogues[turn.Game]))
		}
		out.send()
	}
}

// outbox gathers answers, since a message costs more than a quick move.
// The clock gains time with each answer that arrives, so none is held for more than 50 ms.
type outbox struct {
	sync.Mutex
	stream  arena.PlayService_PlayClient
	answers []*arena.Answer
	timer   *time.Timer
}

func (out *outbox) add(made *arena.Answer) {
	out.Lock()
	defer out.Unlock()
	if out.answers = append(out.answers, made); len(out.answers) == 1 {
		out.timer = time.AfterFunc(50*time.Millisecond, out.send)
	}
}

func (out *outbox) send() {
	out.Lock()
	defer out.Unlock()
	if len(out.answers) > 0 {
		out.timer.Stop()
		_ = out.stream.Send(&arena.PlayRequest{Answers: out.answers})
		out.answers = nil
	}
}

// answer reports a panic in choose as an error, which costs that match alone.
func answer(turn *arena.Turn, catalogue *arena.Catalogue) (made *arena.Answer) {
	made = &arena.Answer{TurnId: turn.Id}
	defer func() {
		if cause := recover(); cause != nil {
			report := fmt.Sprintf("%s\npanic: %v", debug.Stack(), cause)
			log.Print(report)
			// A full batch of errors has to fit in one message.
			made.Error = proto.String(strings.ToValidUTF8(report[max(0, len(report)-3000):], ""))
		}
	}()
	made.Move = proto.Int32(choose(turn, catalogue))
	return made
}
