"""Uses a contest's pages over HTTP as a browser does: with cookies, forms and their tokens."""

import gzip
import re
import secrets
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPMessage
from http.cookies import SimpleCookie
from typing import NamedTuple
from urllib.parse import quote, urlencode, urlsplit


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")


class PageClient:
    """It follows no redirect. Its forms have the token of the last page that had one."""

    def __init__(self, url: str) -> None:
        _, self.host, self._base_path, *_ = urlsplit(url)
        self.cookies = SimpleCookie()
        self.csrf = ""

    def get(self, path: str) -> Answer:
        return self.send("GET", path)

    def post(self, path: str, **fields: object) -> Answer:
        body = urlencode({"csrf_token": self.csrf, **fields}).encode()
        return self.send("POST", path, body, {"Content-Type": "application/x-www-form-urlencoded"})

    def upload(self, name: str, files: Mapping[str, bytes]) -> Answer:
        return self.send("POST", *self.upload_request(name, files))

    def upload_request(self, name: str, files: Mapping[str, bytes]) -> tuple[str, bytes, dict[str, str]]:
        """Its path, body and headers."""
        boundary, body = secrets.token_hex(12), bytearray()
        for path, content in files.items():
            field = quote(path, safe="")
            disposition = f'Content-Disposition: form-data; name="{field}"; filename="file"'
            body += f"--{boundary}\r\n{disposition}\r\n\r\n".encode() + content + b"\r\n"
        headers = {"Content-Type": f"multipart/form-data; boundary={boundary}", "X-CSRF-Token": self.csrf}
        return f"/api/team/uploads?{urlencode({'name': name})}", bytes(body) + f"--{boundary}--\r\n".encode(), headers

    def send(self, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str] = {}) -> Answer:
        cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in self.cookies.items())
        connection = HTTPConnection(self.host, timeout=120)
        try:
            usual = {"Accept-Encoding": "gzip", **({"Cookie": cookie} if cookie else {})}
            connection.request(method, self._base_path + path, body, {**usual, **headers})
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        for line in response.headers.get_all("Set-Cookie", ()):
            self.cookies.load(line)
        is_packed = response.headers.get("Content-Encoding") == "gzip"
        answer = Answer(response.status, response.headers, gzip.decompress(content) if is_packed else content)
        if token := re.search(rb'name="csrf_token" value="([^"]*)"', answer.content):
            self.csrf = token[1].decode()
        return answer
