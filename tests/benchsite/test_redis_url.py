import pytest
import trustme
from django.core.exceptions import ImproperlyConfigured
from kombu import Connection
from kombu.exceptions import OperationalError

from benchsite.settings.redis_url import checked_redis_url
from tests.stack.services import Redis, free_port


def test_celery_takes_only_a_trusted_certificate_for_the_right_name(tmp_path):
    authority, port, redis = trustme.CA(), free_port(), Redis(tmp_path)
    authority.cert_pem.write_to_path(trusted := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        own := tmp_path / "own.pem"
    )
    redis.command += (
        f"--tls-port {port} --tls-cert-file {own} --tls-key-file {own} --tls-auth-clients no".split()
    )

    def connect(host, query=""):
        with Connection(checked_redis_url(f"rediss://{host}:{port}/0{query}")) as connection:
            connection.ensure_connection(max_retries=0)

    with redis:
        connect("127.0.0.1", f"?ssl_ca_certs={trusted}")
        connect("localhost", "?ssl_cert_reqs=CERT_NONE")
        with pytest.raises(OperationalError, match="certificate verify failed"):
            connect("127.0.0.1")
        with pytest.raises(OperationalError, match="mismatch"):
            connect("localhost", f"?ssl_ca_certs={trusted}")


def test_a_misspelt_option_does_not_turn_the_check_off():
    with pytest.raises(ImproperlyConfigured, match="ssl_cert_reqs"):
        checked_redis_url("rediss://localhost?ssl_cert_reqs=require")
