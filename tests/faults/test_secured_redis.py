import subprocess
import sys

import pytest
import trustme

from kmeans_client import Client
from tests.secured_redis import SecuredRedis
from tests.stack import environment, free_port


def test_the_roles_need_only_a_url_with_password_and_tls(make_stack, tmp_path):
    redis = SecuredRedis(tmp_path)
    stack = make_stack(redis=redis, redis_url=redis.tls_url(), log_level="debug")
    with Client(stack.url) as client:
        assert client.cluster([1, 2, 8, 9], k=2).result.centroids == [[1.5], [8.5]]
    assert redis.password not in stack.logs()


@pytest.mark.parametrize(("wrong", "cause"), [("password", "password"), ("authority", "certif")])
def test_serve_names_why_it_cannot_use_redis(tmp_path, request, wrong, cause):
    redis = SecuredRedis(tmp_path)
    request.addfinalizer(redis.close)
    if wrong == "password":
        redis.password = "mistyped-secret"
    else:
        trustme.CA().cert_pem.write_to_path(redis.authority_file)

    command = [sys.executable, "-m", "kmeans_cli", "serve", "--redis-url", redis.tls_url()]
    env = environment(port=free_port())
    ended = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    assert cause in ended.stderr
    assert redis.password not in ended.stderr
