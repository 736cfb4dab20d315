"""A domain behind a private authority."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.conformance.shop import Shop
from tests.publishing import Publisher
from tests.servers.datazone.fake import FakeDataZone


def self_signed():
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=datazone"), timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, critical=False).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return certificate.public_bytes(Encoding.PEM) + private


def test_a_private_authority_is_trusted_only_through_ca_bundle(tmp_path):
    pem = tmp_path / "authority.pem"
    pem.write_bytes(self_signed())

    class Private(FakeDataZone):
        def tls(self):
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            return context

    with Private() as fake:
        org = Publisher(tmp_path, Shop(), fake.settings())
        org.settings["catalogs"][0]["retries"] = 0
        assert "CERTIFICATE_VERIFY_FAILED" in org.check()["datazone"].message
        org.settings["catalogs"][0]["ca_bundle"] = str(pem)
        assert org.check()["datazone"].ok
