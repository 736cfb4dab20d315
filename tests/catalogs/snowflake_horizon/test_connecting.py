"""Signing in, and what the connector is kept from doing."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from provisa_dagster.catalogs.protocol import Reach
from provisa_dagster.catalogs.snowflake_horizon.settings import SnowflakeSettings
from provisa_dagster.catalogs.warehouse.engine_url import EngineUrl
from provisa_dagster.problems import BadInput
from tests.servers.snowflake_horizon.fake import LOGIN, QUERY


def test_no_telemetry_is_sent_and_no_platform_is_probed(account):
    account.publish()
    requests = account.fake.requests
    assert {request.path for request in requests} == {LOGIN, QUERY, "/session"}
    client = requests[0].json()["data"]["CLIENT_ENVIRONMENT"]
    assert (client["PLATFORM"], client["OCSP_MODE"]) == (["disabled"], "DISABLE_OCSP_CHECKS")


def test_a_key_pair_signs_in_and_a_wrong_key_is_told(account):
    key, other = (rsa.generate_private_key(65537, 2048) for _ in range(2))
    locked = serialization.BestAvailableEncryption(b"open sesame")
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locked)
    place = account.fake.engine_url().rpartition("@")[2]
    account.settings["federation_engine_url"] = f"snowflake://publisher@{place}"
    account.configure(private_key=pem.decode(), private_key_passphrase="open sesame")
    account.fake.public_key = key.public_key()
    account.publish()
    account.fake.public_key = other.public_key()
    assert account.check()["horizon"].reach is Reach.UNAUTHORIZED
    account.configure(private_key_passphrase="wrong words")
    assert "`private_key_passphrase`" in account.check()["horizon"].message


def test_a_wrong_password_and_a_wrong_database_are_told_apart(account):
    account.settings["federation_engine_url"] = account.fake.engine_url("nowhere")
    assert 'cannot use the database "NOWHERE"' in account.check()["horizon"].message
    account.fake.secret = "changed since"
    assert account.check()["horizon"].reach is Reach.UNAUTHORIZED


def test_with_no_database_in_the_url_the_sessions_is_used(account):
    account.settings["federation_engine_url"] = account.fake.engine_url("")
    account.publish()
    assert account.names() == account.due()
    assert account.sent_by(account.publish) == []


@pytest.mark.parametrize(
    ("host", "port", "expected"),
    [
        ("acme-prod", None, ("acme-prod", None, None)),
        ("xy123.eu-west-1", None, ("xy123.eu-west-1", None, None)),
        ("xy1.snowflakecomputing.com", None, ("xy1", "xy1.snowflakecomputing.com", "https")),
        ("gate.example.com", 8443, ("gate", "gate.example.com", "https")),
    ],
)
def test_the_host_is_an_account_unless_it_is_plainly_a_host(host, port, expected):
    from provisa_dagster.catalogs.snowflake_horizon.session import connection_arguments

    settings = SnowflakeSettings(id="a", provider="snowflake_horizon", domains=["*"])
    given = connection_arguments(
        EngineUrl("snowflake", host, port, user="u", password="p"), settings
    )
    assert tuple(map(given.get, ("account", "host", "protocol"))) == expected


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        (lambda a: a.target.pop("listing"), "needs `listing`"),
        (lambda a: a.target["listing"].update(access=[]), "access: must not be empty"),
        (lambda a: a.target["listing"].update(discovery=["*"]), "needs `approver_contact`"),
        (lambda a: a.target["listing"].update(manifest={"data_preview": {}}), "cannot set"),
        (lambda a: a.target.update(landed={"role": "stewart"}), "landed.role: unknown role"),
        (lambda a: a.settings.update(federation_engine="duckdb"), "must be snowflake"),
        (
            lambda a: a.settings.update(federation_engine_url=a.fake.engine_url() + "&protocol=x"),
            "cannot set `protocol`",
        ),
    ],
)
def test_bad_settings_are_refused_with_their_remedy(account, edit, told):
    edit(account)
    with pytest.raises(BadInput, match=told):
        account.plan()
