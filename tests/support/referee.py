"""Small real bots, and tournaments played in this process."""

import textwrap
from contextlib import closing

import psutil

from arena_tournaments.bot_files import local_bots
from arena_tournaments.dispatch import running
from arena_tournaments.dispatch.dispatcher import drive
from arena_tournaments.dispatch.job import Job
from arena_tournaments.readers.tournament_file import gather_settings
from arena_tournaments.schedules.round_robin import RoundRobin
from arena_tournaments.workers.opening import InProcess

KIT = """\
import os, sys, time
from arena_bots import run
{setup}
def choose(turn):
{body}
    return turn.rng.choice(turn.legal)

run(choose)
"""

# It speaks the protocol by hand. `body` may change `replies`, a list of messages as bytes.
RAW = """\
import os, queue, sys, time
import grpc
from arena_protocol.v1.play_pb2 import Answer, Hello, PlayRequest, PlayResponse

def message(**fields):
    return PlayRequest(**fields).SerializeToString()

outbox = queue.SimpleQueue()
outbox.put({hello})
play = grpc.insecure_channel(os.environ["ARENA_BOT_ADDRESS"]).stream_stream("/arena_protocol.v1.PlayService/Play")
token = [("authorization", "Bearer " + os.environ["ARENA_BOT_TOKEN"])]
for data in play(iter(outbox.get, None), metadata=token):
    response = PlayResponse.FromString(data)
    for turn in response.turns:
        replies = [message(answers=[Answer(turn_id=turn.id, move=turn.legal_moves[0])])]
{body}
        for reply in replies:
            outbox.put(reply)
"""
HELLO = "message(hello=Hello(protocol_version=1, skip_catalogue=True))"


def _indented(code, by):
    return textwrap.indent(textwrap.dedent(code).strip("\n"), " " * by)


def script(folder, name, code):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.py"
    path.write_text(textwrap.dedent(code))
    return str(path)


def kit_bot(folder, name, body="", setup=""):
    """A bot that runs `body` on each turn, then plays at random."""
    return script(folder, name, KIT.format(setup=_indented(setup, 0), body=_indented(body, 4)))


def raw_bot(folder, name, body="", hello=HELLO):
    return script(folder, name, RAW.format(hello=hello, body=_indented(body, 8)))


class Collected(RoundRobin):
    """A round robin that keeps all that it hears."""

    def __init__(self, plan):
        super().__init__(plan)
        self.blocks = []

    def observe(self, block, result):
        self.blocks.append((block, result))
        return True

    @property
    def matches(self):
        return sorted(match for _, result in self.blocks for match in result.matches)

    @property
    def faults(self):
        return [fault for match in self.matches for fault in match.faults]

    @property
    def kinds(self):
        return {fault.kind for fault in self.faults}

    @property
    def output(self):
        return "".join(text for _, result in self.blocks for text in result.output.values())


def plan_of(*bots, **flags):
    settings = gather_settings(None, {"games": ["tightrope"], "deals": 2, "seed": "1", "bots": list(bots), **flags})
    return running.plan_locally(settings, [local_bots.find_bot(spec) for spec in bots])


def play(*bots, memory=None, **flags):
    collected = Collected(plan_of(*bots, **flags))
    with closing(InProcess(memory=memory)) as workers:
        drive(Job(collected), workers)
    return collected


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def pids_in(folder):
    """Bots note their processes by making files named after them."""
    return [int(path.name) for path in folder.iterdir()]


def spawner(folder, pids, body=""):
    """A bot with a child, and a grandchild that is orphaned in a session of its own."""
    pids.mkdir()
    setup = f"""
        import subprocess
        child = subprocess.Popen(["sleep", "600"], process_group=0)
        detach = "sleep 600 >/dev/null & echo $!"
        orphan = subprocess.run(detach, shell=True, stdout=subprocess.PIPE, start_new_session=True)
        for pid in (os.getpid(), child.pid, int(orphan.stdout)):
            open(os.path.join({str(pids)!r}, str(pid)), "w").close()
    """
    return kit_bot(folder, "spawner", body, setup)
