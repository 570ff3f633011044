"""The system calls that a sandboxed bot is denied, as a program for the kernel's filter."""

import errno
import platform
import struct
from typing import Final

# Each call's number on x86_64 and on aarch64.
DENIED: Final = {
    # These hold memory that belongs to no process, so no limit would count it.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # Keys outlast a process.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Large parts of the kernel that no bot needs.
    "bpf": (321, 280),
    "io_uring_setup": (425, 425),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
# A machine's column above, and the kernel's tag for its calls.
MACHINES: Final = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

LOAD: Final = 0x20
JUMP_IF_EQUAL: Final = 0x15
JUMP_IF_AT_LEAST: Final = 0x35
RETURN: Final = 0x06
NUMBER_FIELD: Final = 0
MACHINE_FIELD: Final = 4
FIRST_X32_CALL: Final = 0x40000000
ALLOW: Final = 0x7FFF0000
# Runtimes take "not implemented" as an old kernel, and do without.
REFUSE: Final = 0x00050000 | errno.ENOSYS


def is_supported() -> bool:
    return platform.machine() in MACHINES


def filter_program() -> bytes:
    """Refuses the denied calls, and all 32-bit ones, which have other numbers."""
    column, machine = MACHINES[platform.machine()]
    refuse = (RETURN, 0, 0, REFUSE)
    # An instruction is its code, how many to skip if true, how many if false, and its operand.
    program = [(LOAD, 0, 0, MACHINE_FIELD), (JUMP_IF_EQUAL, 1, 0, machine), refuse]
    program += [(LOAD, 0, 0, NUMBER_FIELD), (JUMP_IF_AT_LEAST, 0, 1, FIRST_X32_CALL), refuse]
    for numbers in DENIED.values():
        program += [(JUMP_IF_EQUAL, 0, 1, numbers[column]), refuse]
    program.append((RETURN, 0, 0, ALLOW))
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)
