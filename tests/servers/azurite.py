"""Microsoft's own emulator of Blob storage, over HTTPS, and an Entra whose tokens it accepts."""

import base64
import os
import secrets
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import jwt
from azure.storage.blob import BlobServiceClient

from tests.servers.certificate import privately_signed
from tests.servers.fake import FakeServer
from tests.servers.harness import NotAvailable
from tests.servers.postgres import free_port
from tests.servers.purview.entra import CLIENT, TENANT, EntraRoutes

ACCOUNT = "lakeaccount"
_IN_THE_CHECKOUT = Path(__file__).parents[2] / ".venv/node_modules/.bin"
_OPTIONS = ("--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent")


class FakeEntra(EntraRoutes, FakeServer):
    def empty_state(self):
        return None

    def new_token(self, scope):
        now = int(time.time())
        claims = {"iat": now - 60, "nbf": now - 60, "exp": now + 3600}
        claims |= {"iss": f"https://sts.windows.net/{TENANT}/", "aud": scope.rpartition("/")[0]}
        return jwt.encode(claims, secrets.token_bytes(32))

    @property
    def principal(self):
        return {
            "entra_authority": self.url,
            "entra_tenant_id": TENANT,
            "entra_client_id": CLIENT,
            "entra_client_secret": self.secret,
        }


@dataclass(frozen=True)
class Azurite:
    settings: dict
    """All but a credential."""
    key: str

    def upload(self, container, folder, under=""):
        with BlobServiceClient(
            self.settings["account_endpoint"],
            {"account_name": ACCOUNT, "account_key": self.key},
            connection_verify=self.settings["ca_bundle"],
            use_env_settings=False,
        ) as service:
            made = service.create_container(container)
            for file in filter(Path.is_file, folder.rglob("*")):
                made.upload_blob(f"{under}{file.relative_to(folder)}", file.read_bytes())


@contextmanager
def running(folder):
    program = shutil.which("azurite-blob", path=f"{_IN_THE_CHECKOUT}:{os.environ['PATH']}")
    if program is None:
        raise NotAvailable("Azurite is not installed; `make test-live` installs it with npm")
    authority, certificate, private_key = privately_signed(folder)
    port, key = free_port(), base64.b64encode(secrets.token_bytes(64)).decode()
    secure = ("--cert", certificate, "--key", private_key, "--oauth", "basic")
    with subprocess.Popen(
        [program, "--blobHost", "127.0.0.1", "--blobPort", str(port), *_OPTIONS, *secure],
        cwd=folder,
        env=os.environ | {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{key}"},
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert any("successfully listens" in line for line in process.stdout)
            endpoint = f"https://127.0.0.1:{port}/{ACCOUNT}"
            yield Azurite(
                {"account": ACCOUNT, "account_endpoint": endpoint, "ca_bundle": str(authority)}, key
            )
        finally:
            process.kill()
