"""Pretend machines: network namespaces that reach nothing but each other, and the processes started on them."""

import os
import subprocess
from contextlib import ExitStack, suppress

import psutil

from support import need, unavailable
from support.programs import need_root


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


class Machine(ExitStack):
    """A network with only loopback, until it is linked to another. Leaving the block ends what was started on it."""

    def __init__(self):
        super().__init__()
        need("unshare", "nsenter", "ip")
        need_root("to make network namespaces")
        holder = ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]
        self.holder = self.enter_context(subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        if not self.holder.stdout.readline():
            unavailable("needs network namespaces")
        self.enter = ["nsenter", f"--net=/proc/{self.holder.pid}/ns/net"]

    def start(self, *command, env=None, **settings):
        process = subprocess.Popen(
            [*self.enter, *map(str, command)],
            env={**os.environ, **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **settings},
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def ip(self, arguments):
        subprocess.run([*self.enter, "ip", *arguments.split()], check=True)

    def link(self, address, other, other_address):
        self.ip(f"link add wire type veth peer name wire netns {other.holder.pid}")
        for machine, own in ((self, address), (other, other_address)):
            machine.ip(f"address add {own}/24 dev wire")
            machine.ip("link set wire up")

    def processes(self):
        """Every live process on this machine, whoever its parent is."""
        network = os.readlink(f"/proc/{self.holder.pid}/ns/net")
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if process.pid != self.holder.pid and os.readlink(f"/proc/{process.pid}/ns/net") == network:
                    found.append(process)
        return found

    def command_lines(self):
        lines = []
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                lines.append(" ".join(process.cmdline()))
        return lines
