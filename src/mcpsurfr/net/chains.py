"""Completes a chain of certificates whose server left out the middle. These rules do no I/O.

curl cannot be handed a certificate except among those that it trusts. So it is handed only those
that we have verified up to one of its roots, and told that a chain must still end in a root.
"""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from ipaddress import ip_address

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509 import Certificate
from cryptography.x509.oid import AuthorityInformationAccessOID
from cryptography.x509.verification import (
    Criticality,
    ExtensionPolicy,
    Policy,
    PolicyBuilder,
    Store,
    VerificationError,
)

# Of one download. A real bundle has two or three.
_MOST_CERTIFICATES = 8
_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]*+-----END CERTIFICATE-----")
_MALFORMED = (
    ValueError,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
    UnsupportedAlgorithm,
)


@contextmanager
def _leniently() -> Iterator[None]:
    """Some trusted roots have forms that the library warns of, or cannot read."""
    with warnings.catch_warnings(), suppress(*_MALFORMED):
        warnings.simplefilter("ignore")
        yield


def from_pem(data: bytes) -> list[Certificate]:
    found = []
    for pem in _PEM.findall(data):
        with _leniently():
            found.append(x509.load_pem_x509_certificate(pem))
    return found


def from_download(data: bytes) -> list[Certificate]:
    """Authorities publish DER, PEM or PKCS #7."""
    readers: tuple[Callable[[bytes], list[Certificate]], ...] = (
        lambda data: [x509.load_der_x509_certificate(data)],
        pkcs7.load_der_pkcs7_certificates,
        pkcs7.load_pem_pkcs7_certificates,
        from_pem,
    )
    for read in readers:
        with _leniently():
            return read(data)[:_MOST_CERTIFICATES]
    return []


def issuer_urls(certificate: Certificate) -> list[str]:
    """Where it says that its issuer's certificate is."""
    with _leniently(), suppress(x509.ExtensionNotFound):
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
        return [
            each.access_location.value
            for each in access.value
            if each.access_method == AuthorityInformationAccessOID.CA_ISSUERS
            and isinstance(each.access_location, x509.UniformResourceIdentifier)
            and each.access_location.value.lower().startswith(("http://", "https://"))
        ]
    return []


def verified_middle(
    host: str, leaf: Certificate, others: Sequence[Certificate], roots: Sequence[Certificate]
) -> bytes:
    """In PEM, those of `others` that lead from `leaf` to a root. Empty if none do."""
    # Profiles that curl does not ask for are not asked for here; it verifies the chain again.
    authorities = ExtensionPolicy.permit_all().require_present(
        x509.BasicConstraints, Criticality.AGNOSTIC, _require_authority
    )
    servers = ExtensionPolicy.permit_all().require_present(
        x509.SubjectAlternativeName, Criticality.AGNOSTIC, None
    )
    with _leniently(), suppress(VerificationError):
        builder = PolicyBuilder().store(Store(list(roots)))
        builder = builder.extension_policies(ca_policy=authorities, ee_policy=servers)
        chain = builder.build_server_verifier(_name(host)).verify(leaf, list(others))
        return b"".join(each.public_bytes(Encoding.PEM) for each in chain[1:-1])
    return b""


def _require_authority(_: Policy, __: Certificate, constraints: x509.BasicConstraints) -> None:
    if not constraints.ca:
        raise ValueError("not a certificate authority")


def _name(host: str) -> x509.DNSName | x509.IPAddress:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)
