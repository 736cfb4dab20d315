"""A domain behind a private authority."""

import ssl

from tests.conformance.shop import Shop
from tests.publishing import Publisher
from tests.servers.certificate import privately_signed
from tests.servers.datazone.fake import FakeDataZone


def test_a_private_authority_is_trusted_only_through_ca_bundle(tmp_path):
    pem, certificate, key = privately_signed(tmp_path)

    class Private(FakeDataZone):
        def tls(self):
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            return context

    with Private() as fake:
        org = Publisher(tmp_path, Shop(), fake.settings())
        org.settings["catalogs"][0]["retries"] = 0
        assert "CERTIFICATE_VERIFY_FAILED" in org.check()["datazone"].message
        org.settings["catalogs"][0]["ca_bundle"] = str(pem)
        assert org.check()["datazone"].ok
