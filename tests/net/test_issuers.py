"""Servers that leave certificates out of their chain."""

import asyncio
import datetime
import ssl
from dataclasses import dataclass

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from mcpsurfr.faults import Cause
from mcpsurfr.net import chains
from mcpsurfr.net.http import Http
from mcpsurfr.net.messages import Request, Response
from standin.proxy import Reply

pytestmark = pytest.mark.anyio
HOST = "permits.example"
CERTS = "http://certs.example"


@dataclass
class Issued:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey


def issue(name, by=None, where="", *, authority=True, days=30):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        by.certificate.subject if by else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - datetime.timedelta(9),
        now + datetime.timedelta(days),
    ).add_extension(x509.BasicConstraints(authority, None), True)
    if not authority:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    if where:
        method = x509.AuthorityInformationAccessOID.CA_ISSUERS
        access = x509.AccessDescription(method, x509.UniformResourceIdentifier(where))
        builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
    return Issued(builder.sign(by.key if by else key, hashes.SHA256()), key)


@pytest.fixture
def root(proxy):
    authority = proxy._authority
    key = serialization.load_pem_private_key(authority.private_key_pem.bytes(), None)
    return Issued(x509.load_pem_x509_certificate(authority.cert_pem.bytes()), key)


@pytest.fixture
def present(proxy, web, tmp_path):
    """Has a host send these certificates and no others."""

    def present(leaf, *others, host=HOST):
        key = leaf.key.private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        pems = [each.certificate.public_bytes(Encoding.PEM) for each in (leaf, *others)]
        (file := tmp_path / "chain.pem").write_bytes(b"".join([*pems, key]))
        proxy._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        proxy._contexts[host].load_cert_chain(file)
        web.hosts[host] = Reply("Permits take 21 days.")

    return present


@pytest.fixture
def http(settings):
    return Http(settings)


async def get(http, host=HOST):
    response = Response(1000)
    deadline = asyncio.get_running_loop().time() + 20
    await http.send(Request(f"https://{host}/"), response, deadline=deadline)
    return response


def der(issued):
    return Reply(issued.certificate.public_bytes(Encoding.DER))


@pytest.mark.parametrize(
    "write",
    [
        lambda certificate: certificate.public_bytes(Encoding.DER),
        lambda certificate: certificate.public_bytes(Encoding.PEM),
        lambda certificate: pkcs7.serialize_certificates([certificate], Encoding.DER),
    ],
    ids=["der", "pem", "pkcs7"],
)
async def test_a_missing_issuer_is_fetched_once(http, root, present, web, proxy, write):
    middle = issue("Middle", root)
    present(issue(HOST, middle, f"{CERTS}/old", authority=False))
    web.pages[f"{CERTS}/old"] = Reply(status=301, headers=(("location", "/m"),))
    web.pages[f"{CERTS}/m"] = Reply(write(middle.certificate))
    assert (await get(http)).ok and (await get(http)).ok
    assert [request.host for request in proxy.requests] == ["certs.example"] * 2 + [HOST] * 2


@pytest.mark.parametrize("sends_one", [False, True])
async def test_two_issuers_lead_to_the_root(http, root, present, web, sends_one):
    upper = issue("Upper", root)
    lower = issue("Lower", upper, f"{CERTS}/upper")
    present(issue(HOST, lower, f"{CERTS}/lower", authority=False), *[lower][:sends_one])
    web.pages |= {f"{CERTS}/upper": der(upper), f"{CERTS}/lower": der(lower)}
    assert (await get(http)).ok


@pytest.mark.parametrize("flaw", ["own root", "unknown root", "no authority", "expired", "name"])
async def test_a_fetched_certificate_earns_no_trust(http, root, present, web, proxy, flaw):
    stranger = issue("Stranger")
    middle = {
        "own root": stranger,
        "unknown root": issue("Middle", stranger, f"{CERTS}/stranger"),
        "no authority": issue("middle.example", root, authority=False),
        "expired": issue("Middle", root, days=-1),
        "name": issue("Middle", root),
    }[flaw]
    name = "other.example" if flaw == "name" else HOST
    present(issue(name, middle, f"{CERTS}/m", authority=False))
    web.pages |= {f"{CERTS}/m": der(middle), f"{CERTS}/stranger": der(stranger)}
    assert (await get(http)).failed_with(Cause.UNTRUSTED)
    assert HOST not in [request.host for request in proxy.requests]


async def test_curl_too_wants_the_chain_to_end_in_a_root(http, present, web, monkeypatch):
    middle = issue("Middle", issue("Stranger"))
    pem = middle.certificate.public_bytes(Encoding.PEM)
    monkeypatch.setattr(chains, "verified_middle", lambda *_: pem)
    present(issue(HOST, middle, f"{CERTS}/m", authority=False))
    assert (await get(http)).failed_with(Cause.UNTRUSTED)


async def test_one_servers_issuers_do_not_serve_another(http, root, present, web):
    middle = issue("Middle", root)
    present(issue(HOST, middle, f"{CERTS}/m", authority=False))
    present(issue("b.example", middle, authority=False), host="b.example")
    web.pages[f"{CERTS}/m"] = der(middle)
    async with http.kept_open():
        assert (await get(http)).ok
        assert (await get(http, "b.example")).failed_with(Cause.UNTRUSTED)


async def test_the_download_is_behind_the_guard(http, root, present, web, proxy):
    middle = issue("Middle", root)
    present(issue(HOST, middle, f"{proxy.url}/m", authority=False))
    web.pages[f"{proxy.url}/m"] = der(middle)
    assert (await get(http)).failed_with(Cause.UNTRUSTED) and not proxy.requests
