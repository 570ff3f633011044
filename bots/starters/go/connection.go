// The connection to the referee. Your strategy goes in choose.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	arena "bot/arena_protocol/v1"
)

func main() {
	log.SetFlags(0)
	address := os.Getenv("ARENA_BOT_ADDRESS")
	if address == "" {
		log.Fatal("ARENA_BOT_ADDRESS is not set, because the arena starts its bots. Try: arena check .")
	}
	if err := play(address, os.Getenv("ARENA_BOT_TOKEN")); err != nil && !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func play(address, token string) error {
	channel, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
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
	_ = stream.Send(&arena.PlayRequest{Hello: &arena.Hello{ProtocolVersion: 1, BatchSize: 256, AnyGame: true}})

	catalogues := map[string]*arena.Catalogue{}
	for {
		response, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, catalogue := range response.GetWelcome().GetCatalogues() {
			catalogues[catalogue.Game] = catalogue
		}
		// The clock gains time with each answer, so none waits for the rest of its batch.
		for _, turn := range response.Turns {
			_ = stream.Send(&arena.PlayRequest{Answers: []*arena.Answer{answer(turn, catalogues[turn.Game])}})
		}
	}
}

// answer reports a panic in choose as an error, which costs that match alone.
func answer(turn *arena.Turn, catalogue *arena.Catalogue) (made *arena.Answer) {
	made = &arena.Answer{TurnId: turn.Id}
	defer func() {
		if cause := recover(); cause != nil {
			made.Error = proto.String(fmt.Sprintf("%s\npanic: %v", debug.Stack(), cause))
			log.Print(made.GetError())
		}
	}()
	made.Move = proto.Int32(choose(turn, catalogue))
	return made
}
