"""Encrypts saved credentials. The first key encrypts, and any of them decrypts."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from provisa_dagster.problems import BadInput
from provisa_dagster.store.location import home

KEYS_VARIABLE = "PROVISA_DAGSTER_ENCRYPTION_KEYS"


def key_file() -> Path:
    return home() / "credentials.key"


def new_key() -> str:
    return Fernet.generate_key().decode()


def keys_in_environment() -> list[str]:
    return os.environ.get(KEYS_VARIABLE, "").replace(",", " ").split()


def seal(secret: str) -> str:
    if not _keys():
        with suppress(FileExistsError):  # another process was first
            _write_keys([new_key()], replace=False)
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    with suppress(InvalidToken):
        if _keys():
            return _cipher().decrypt(sealed).decode()
    raise BadInput(
        "the saved credential was encrypted with a key that this process does not have; "
        f"give every process the same ${KEYS_VARIABLE}, or enter the credential again"
    )


def renew_key_file() -> None:
    """The key before it stays until the next renewal, for a run that has read the old text."""
    _write_keys([new_key(), *_keys_in_file()[:1]], replace=True)


def _keys() -> list[str]:
    return keys_in_environment() + _keys_in_file()


def _keys_in_file() -> list[str]:
    try:
        return key_file().read_text().split()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise BadInput(f"cannot read {key_file()}: {error.strerror}") from None


def _cipher() -> MultiFernet:
    try:
        return MultiFernet(map(Fernet, _keys()))
    except ValueError:
        raise BadInput(
            f"${KEYS_VARIABLE} and {key_file().name} must hold only keys that "
            "`provisa-dagster keys generate` made"
        ) from None


def _write_keys(keys: list[str], *, replace: bool) -> None:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=home(), delete=False) as draft:
        draft.write("\n".join(keys) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
    try:
        (os.replace if replace else os.link)(draft.name, key_file())
    finally:
        Path(draft.name).unlink(missing_ok=True)
