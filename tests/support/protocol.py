"""A referee that a test steers by hand, over real gRPC, against a real bot process."""

import json
import os
import queue
import random
import subprocess
import sys
import tempfile
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import grpc

from arena_bots.look_ahead import Engine
from arena_engine import load_game
from arena_protocol.channels import SERVER_OPTIONS
from arena_protocol.turns import TurnEncoder, encode_turns, encode_welcome
from arena_protocol.v1.play_pb2 import PlayRequest

PATIENCE = 30
TOKEN = "a-token"


def positions(setup, seed):
    """The states of one random game. It is one object, moved on after each yield."""
    state, rng = setup.new_game(seed), random.Random(seed)
    while not state.is_over():
        yield state
        state.apply(rng.choice(state.legal_moves()))


def turns_of(game, count, **options):
    """`count` encoded turns from random games. The nth has match id "m<n>" and seed n."""
    setup = load_game(game).setup(None, options)
    states = (state for seed in range(count) for state in positions(setup, seed) if len(state.legal_moves()) > 1)
    encoder = TurnEncoder(setup)
    return [encoder.turn_in(state, f"m{number}", number) for number, state in zip(range(count), states, strict=False)]


def searched(turn, sims):
    """The move that `arena engine` finds for an encoded turn."""
    return Engine().answer(json.dumps({"ask": "search", "sims": sims, "turn": turn.hex()}).encode())["move"]


def python_bot(folder, source):
    path = folder / "bot.py"
    path.write_text(textwrap.dedent(source))
    return [sys.executable, str(path)]


class HandReferee:
    def __init__(self):
        self._requests = queue.Queue()
        self._responses = queue.Queue()
        self.process = self.output = self.metadata = self.hello = None

    def serve(self, requests, context):
        self.metadata = dict(context.invocation_metadata())
        threading.Thread(target=self._read, args=[requests], daemon=True).start()
        return iter(self._responses.get, None)

    def _read(self, requests):
        with suppress(grpc.RpcError):
            for request in requests:
                self._requests.put(request)

    def receive(self):
        return self._requests.get(timeout=PATIENCE)

    def send(self, response):
        self._responses.put(response)

    def answers(self, count):
        answers = []
        while len(answers) < count:
            answers += self.receive().answers
        return answers

    def ask(self, turns, first_id=1):
        self.send(encode_turns(turns, first_id, 6000))
        return self.answers(len(turns))

    def finish(self):
        """Ends the stream. Returns the bot's exit status and all that it printed."""
        self.send(None)
        return self.wait()

    def wait(self):
        status = self.process.wait(PATIENCE)
        self.output.seek(0)
        return status, self.output.read()


@contextmanager
def refereeing(command, cwd=None, env=None, tcp=False):
    """Starts the bot, takes its hello and welcomes it."""
    referee = HandReferee()
    handler = grpc.stream_stream_rpc_method_handler(referee.serve, request_deserializer=PlayRequest.FromString)
    service = grpc.method_handlers_generic_handler("arena_protocol.v1.PlayService", {"Play": handler})
    server = grpc.server(ThreadPoolExecutor(1), [service], options=SERVER_OPTIONS)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as referee.output:
        if tcp:
            address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        else:
            server.add_insecure_port(address := f"unix://{folder}/play")
        server.start()
        environment = {**os.environ, "ARENA_BOT_ADDRESS": address, "ARENA_BOT_TOKEN": TOKEN, **(env or {})}
        referee.process = subprocess.Popen(
            command, cwd=cwd, env=environment, stdout=referee.output, stderr=subprocess.STDOUT
        )
        try:
            referee.hello = referee.receive().hello
            referee.send(encode_welcome(referee.hello))
            yield referee
        finally:
            referee.send(None)
            referee.process.kill()
            print(referee.wait()[1])
            server.stop(0).wait()
