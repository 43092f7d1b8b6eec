"""The page at `/`, with or without the bundle. tests/browser tests what it does."""

from contract import problem


def test_page_needs_no_token_and_has_a_policy(start_daemon, tmp_path):
    (tmp_path / "tokens").write_text("first-0123456789")
    reply = start_daemon("--token-file", tmp_path / "tokens").request("GET", "/")
    assert reply.status == 200
    assert reply.headers["Content-Type"] == "text/html; charset=utf-8"
    assert "script-src 'self' 'wasm-unsafe-eval';" in reply.headers["Content-Security-Policy"]


def test_page_loads_the_bundle_or_says_how_to_add_it(daemon):
    bundled = daemon.request("GET", "/playground/app.js").status == 200
    assert (b"playground/app.js" if bundled else b"make playground") in daemon.request("GET", "/").body


def test_unknown_file_is_not_found(daemon):
    assert problem(daemon.get("/playground/other.js"), 404)["code"] == "not_found"
