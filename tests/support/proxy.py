"""A certificate, and the frame of a configuration for a real nginx."""

import subprocess

from support import need


def certify(folder):
    """Writes a new certificate and its key, and gives the certificate."""
    need("openssl")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", folder / "cert.pem", "-keyout", folder / "key.pem"]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    return (folder / "cert.pem").read_text()


def nginx_configuration(folder, site):
    """It stays in the foreground, and writes only to `folder`."""
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    return (
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {scratch}\n{site}\n}}"
    )
