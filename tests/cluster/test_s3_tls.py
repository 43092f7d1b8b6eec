"""MinIO behind TLS, with a certificate from an authority that the test makes."""

import subprocess

import pytest

from backends import Minio
from contract import problem
from meshes import U


def certify(key, certificate, name, *options):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc",
                    "-keyout", key, "-out", certificate, "-subj", f"/CN={name}", *options],
                   check=True, capture_output=True)


class SecureMinio(Minio):
    def __init__(self, folder):
        super().__init__(folder)
        self.url = self.url.replace("http:", "https:")
        self.certificates, self.authority = folder / "certificates", folder / "authority.crt"
        self.certificates.mkdir()
        certify(folder / "authority.key", self.authority, "Test authority")
        certify(self.certificates / "private.key", self.certificates / "public.crt", "Test store",
                "-CA", self.authority, "-CAkey", folder / "authority.key", "-addext", "subjectAltName=IP:127.0.0.1",
                "-addext", "basicConstraints=CA:FALSE")
        self.environment["CURL_CA_BUNDLE"] = str(self.authority)

    def command(self):
        return [*super().command(), "--certs-dir", self.certificates]


@pytest.fixture
def s3(tmp_path):
    with SecureMinio(tmp_path) as running:
        yield running


def test_only_a_trusted_certificate_for_the_host_is_accepted(cluster, alone, tmp_path):
    def node_trusting(authority, role, *flags):
        cluster.s3.variables = Minio.variables | {"AWS_CA_BUNDLE": str(authority), "no_proxy": "*"}
        return cluster.node(role, *flags)

    (tmp_path / "text").write_text("No certificate.")
    by_name = cluster.bucket.replace("127.0.0.1", "localhost")
    for node, cause in [(node_trusting("", "api"), "not trusted: unable to get local issuer certificate"),
                        (node_trusting(cluster.s3.authority, "api", "--s3", by_name), "for another host"),
                        (node_trusting(tmp_path / "text", "api"), "PEM certificates")]:
        detail = problem(node.fracture(U), 503)["detail"]
        assert cause in detail and "AWS_CA_BUNDLE" in detail
        node.get("/readyz").expect(503)
    assert not cluster.s3.objects(cluster.bucket)

    front, _ = (node_trusting(cluster.s3.authority, role) for role in ("api", "worker"))
    assert front.fracture(U).expect(200).body == alone.fracture(U).body
