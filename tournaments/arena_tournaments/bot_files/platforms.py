"""Platforms, written `linux-x86_64`, and which one a program was built for."""

import platform
from pathlib import Path
from typing import Final

ELF_MACHINES: Final = {0x03: "x86", 0x28: "arm", 0x3E: "x86_64", 0xB7: "aarch64", 0xF3: "riscv64"}
MACH_O_MACHINES: Final = {0x07: "x86_64", 0x0C: "aarch64"}
OTHER_SPELLINGS: Final = {"darwin": "macos", "amd64": "x86_64", "arm64": "aarch64", "i686": "x86", "armv7l": "arm"}


def this_platform() -> str:
    names = (platform.system().lower(), platform.machine().lower())
    return "-".join(OTHER_SPELLINGS.get(name, name) for name in names)


def built_for(program: Path) -> str | None:
    """A compiled program's platform, or its system alone where the header says no more. None for anything else."""
    with program.open("rb") as file:
        header = file.read(20)
    if len(header) < 20:
        return None
    if header.startswith(b"\x7fELF"):
        system, machine = "linux", ELF_MACHINES.get(int.from_bytes(header[18:20], "little"))
    elif header.startswith(b"\xcf\xfa\xed\xfe"):
        system, machine = "macos", MACH_O_MACHINES.get(header[4])
    elif header.startswith(b"\xca\xfe\xba\xbe\0\0\0"):
        system, machine = "macos", None
    elif header.startswith(b"MZ") and b"\0" in header:
        system, machine = "windows", None
    else:
        return None
    return f"{system}-{machine}" if machine else system


def wrong_platform(program: Path) -> str | None:
    """The sentence that says why this machine cannot run `program`, if it cannot."""
    theirs, ours = built_for(program), this_platform()
    if (
        theirs is None
        or theirs in (ours, ours.partition("-")[0])
        or (theirs, ours) == ("macos-x86_64", "macos-aarch64")
    ):
        return None
    return f"was built for {theirs}, but this machine is {ours}. Build it for the platform that ARENA_TARGET names."
