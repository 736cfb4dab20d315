"""A private authority, and its certificate for a server on loopback."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def privately_signed(folder):
    """The files of the authority, the server's certificate and the server's key."""
    authority_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now, day = datetime.now(UTC), timedelta(days=1)
    issuer = x509.Name.from_rfc4514_string("CN=authority")

    def signed(name, holder, extension):
        subject = x509.Name.from_rfc4514_string(name)
        draft = x509.CertificateBuilder(
            issuer, subject, holder.public_key(), 1, now - day, now + day
        )
        certificate = draft.add_extension(extension, False).sign(authority_key, hashes.SHA256())
        return certificate.public_bytes(Encoding.PEM)

    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    files = {
        "authority.pem": signed("CN=authority", authority_key, x509.BasicConstraints(True, None)),
        "server.pem": signed("CN=server", key, loopback),
        "server.key": key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
