"""Makes the Python code for every .proto file. With `--check`, changes nothing and fails if any of it is stale."""

import argparse
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def generated_files(root: Path) -> dict[Path, bytes]:
    return {path.relative_to(root): path.read_bytes() for path in root.glob("arena_protocol/v*/*_pb2*.py*")}


def generate() -> dict[Path, bytes]:
    """The code that the .proto files call for, by path. Only a file with a service gets a gRPC module."""
    scripts = Path(sysconfig.get_path("scripts"))
    plugins = [f"--plugin={name}={scripts / name}" for name in ("protoc-gen-mypy", "protoc-gen-mypy_grpc")]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={ROOT}", *plugins]
    sources = sorted(ROOT.glob("arena_protocol/v*/*.proto"))
    services = [source for source in sources if "\nservice " in source.read_text(encoding="utf-8")]
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([*protoc, f"--python_out={out}", f"--mypy_out=quiet:{out}", *sources], check=True)
        subprocess.run([*protoc, f"--grpc_python_out={out}", f"--mypy_grpc_out=quiet:{out}", *services], check=True)
        return generated_files(Path(out))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only report stale files")
    check = parser.parse_args().check
    wanted, found = generate(), generated_files(ROOT)
    stale = sorted(path for path in wanted.keys() | found.keys() if wanted.get(path) != found.get(path))
    if check and stale:
        sys.exit(f"Stale: {', '.join(map(str, stale))}. Run `python proto/generate.py`.")
    for path in stale:
        if path in wanted:
            (ROOT / path).write_bytes(wanted[path])
        else:
            (ROOT / path).unlink()


if __name__ == "__main__":
    main()
