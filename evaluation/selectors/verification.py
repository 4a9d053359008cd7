from __future__ import annotations

from typing import Any

from django.core.files import File

from core.storable import printable
from evaluation.formats.certificate import Certificate
from evaluation.stats.verification import verify_certificate, verify_export
from labelling.formats.source import Source
from labelling.uploads import on_disk


def verify_upload(certificate: Certificate, file: File[Any] | None) -> dict[str, Any]:
    """What `qrelgate verify` finds, for a file that came with a request."""
    claims = verify_certificate(certificate)
    if file:
        with on_disk(file) as path:
            digest = Source(path).digest()
        claims.append(verify_export(certificate, name=printable(file.name or ""), digest=digest))
    return {"verified": all(claim.holds for claim in claims), "claims": claims}
