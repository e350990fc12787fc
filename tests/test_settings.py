from ipaddress import ip_network
from pathlib import Path

import pytest

from mcpsurfr.settings import SettingError, Settings


@pytest.fixture
def read(monkeypatch):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)

    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return Settings.from_environment()

    return read


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("max_chars", " 20,000 ", 20_000),
        ("max_chars", "", 40_000),
        ("region", "ja-JP", "jp-ja"),
        ("safesearch", "OFF", "off"),
        ("tools", "Search, read_url", ("search", "read_url")),
        ("tools", '["search", "read_url"]', ("search", "read_url")),
        ("allow_networks", "10.1.2.3/8,::1", (ip_network("10.0.0.0/8"), ip_network("::1"))),
        ("models", "English", "english"),
        ("model_dir", "~/models", Path.home() / "models"),
        # As `set NAME="value"` on Windows, and Docker's env files, pass it on.
        ("model_dir", '"~/my models"', Path.home() / "my models"),
        ("download", "False", False),
    ],
)
def test_a_setting_is_read_as_people_write_it(read, name, written, meant):
    assert getattr(read(**{f"MCPSURFR_{name.upper()}": written}), name) == meant


@pytest.mark.parametrize(
    ("name", "written", "hint"),
    [
        ("MCPSURFR_MAX_CHARS", "40k", "whole number"),
        ("MCPSURFR_MAX_CHARS", "10", "2,000"),
        ("MCPSURFR_REGION", "narnia", "ja-JP"),
        ("MCPSURFR_SAFESEARCH", "strictly", "moderate"),
        ("MCPSURFR_TOOLS", "search,fetch", "read_url"),
        ("MCPSURFR_TOOLS", ",", "read_url"),
        ("MCPSURFR_ALLOW_NETWORKS", "intranet", "network"),
        ("MCPSURFR_MODEL_DIR", __file__, "folder"),
        ("MCPSURFR_DOWNLOAD", "maybe", "false"),
        ("MCPSURFR_MAXCHARS", "5000", "MCPSURFR_MAX_CHARS"),
        ("SSL_CERT_FILE", "missing.pem", "missing.pem"),
        ("SSL_CERT_FILE", __file__, "PEM"),
        ("HTTPS_PROXY", "ftp://me:hunter2@proxy.example", "socks5"),
        ("HTTPS_PROXY", "http://me:hunter2@proxy.example:80a", "port"),
        ("HTTPS_PROXY", "proxy.example:80:me:hunter2", "user:password@host:port"),
        ("HTTPS_PROXY", "http://me:hunter2#x@proxy.example:80", "percent"),
    ],
)
def test_a_bad_setting_is_named_with_what_it_takes(read, name, written, hint):
    with pytest.raises(SettingError) as refusal:
        read(**{name: written})
    message = str(refusal.value)
    assert message.startswith(name) and hint in message and "hunter2" not in message


def test_the_proxy_is_chosen_by_scheme_and_by_its_exceptions(read):
    settings = read(
        HTTPS_PROXY="a.example:1", ALL_PROXY="socks5h://b.example", NO_PROXY="c.example"
    )
    assert settings.proxy_for("https://site.example/") == "http://a.example:1"
    assert settings.proxy_for("http://site.example/") == "socks5h://b.example"
    assert settings.proxy_for("https://docs.c.example:8443/") is None


def test_any_of_the_usual_variables_names_the_certificate_authority(read, proxy):
    assert read(REQUESTS_CA_BUNDLE=str(proxy.ca_file)).ca_file == str(proxy.ca_file)


def test_secrets_are_not_shown(read):
    settings = read(MCPSURFR_TOKEN="hunter2" * 5, HTTPS_PROXY="http://me:hunter2@proxy.example")
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("name", "written", "meant"),
    [
        ("backends", "Yahoo, keenable,yahoo,tavily", ("yahoo", "keenable", "tavily")),
        ("searxng_url", "http://localhost:8080/search/", "http://localhost:8080"),
        ("searxng_url", "https://me:p%40@a.example/searx?q=x", "https://me:p%40@a.example/searx"),
        ("contact", "me@a.example", "me@a.example"),
        ("ask", "on", True),
    ],
)
def test_a_setting_for_sources_is_read(read, name, written, meant):
    assert getattr(read(**{f"MCPSURFR_{name.upper()}": written}), name) == meant


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("yahoo,altavista", "'altavista' is not one of .*duckduckgo"),
        ("searxng", "searxng needs MCPSURFR_SEARXNG_URL"),
        ("brave-api", "brave-api needs MCPSURFR_BRAVE_API_KEY"),
    ],
)
def test_a_backend_that_cannot_be_asked_is_refused(read, written, message):
    with pytest.raises(SettingError, match=f"MCPSURFR_BACKENDS: {message}"):
        read(MCPSURFR_BACKENDS=written)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("MCPSURFR_SEARXNG_URL", "me:hunter2@a.example"),
        ("MCPSURFR_SEARXNG_URL", "http://me:hunter2/x@a.example"),
        ("MCPSURFR_SEARXNG_URL", "http://me:12#hunter2@a.example"),
        ("MCPSURFR_SEARXNG_URL", "http://me:[hunter2@a.example"),
        ("MCPSURFR_BRAVE_API_KEY", "hunter2\nX-Other: 1"),
        ("MCPSURFR_TAVILY_API_KEY", "hunter2…"),
    ],
)
def test_a_bad_secret_is_named_and_not_shown(read, name, written):
    with pytest.raises(SettingError, match=name) as raised:
        read(**{name: written})
    assert "hunter2" not in str(raised.value)


def test_secrets_are_not_in_the_settings_repr(read):
    secrets = dict.fromkeys(Settings.secrets(), "http://me:hunter2@a.example")
    assert len(secrets) == 4
    assert "hunter2" not in repr(read(**secrets))
