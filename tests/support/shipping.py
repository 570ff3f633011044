"""Bots' files as folders and archives."""

import io
import tarfile
import warnings
import zipfile

FOX = {"bot.toml": 'run = "python bot.py"\n', "bot.py": "print('fox')\n", "data/weights.bin": b"\0\1\2"}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def zipped(files, *extra, method=zipfile.ZIP_DEFLATED):
    """`extra` holds (name or ZipInfo, content) pairs."""
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w", method, compresslevel=1) as writer:
        for name, content in [*files.items(), *extra]:
            writer.writestr(name, content)
    return buffer.getvalue()


def tarred(files, *extra):
    """`extra` holds (name or TarInfo, content) pairs."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as writer:
        for name, content in [*files.items(), *extra]:
            member = tarfile.TarInfo(name) if isinstance(name, str) else name
            member.size = len(as_bytes(content))
            writer.addfile(member, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()
