"""Keys, trust anchors and DSSE envelopes, through the commands."""

import base64
import json
import stat
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import CryptoSigner, SSlibKey

import sweepmark
from tests.support.harness import CORPUS, needs_corpus
from tests.support.statements import (
    GONE,
    KEY,
    OTHER_KEY,
    PAYLOAD_TYPE,
    TYPE,
    anchor,
    b64,
    changed,
    envelope,
    profile_a,
    public_text,
    says,
    thumbprint,
)
from warehouse.verdicts.dsse import pre_image, sign

# This name puts both + and / into the payload's base64, and padding at its end.
GOOD = envelope(profile_a(name="?????>>>>>"))
TEXT, PAYLOAD = json.dumps(GOOD), json.dumps(profile_a()).encode()
SIGNATURE, STRANGER = GOOD["signatures"][0], envelope(profile_a(name="?????>>>>>"), OTHER_KEY)


@pytest.fixture
def verify(cli):
    def run(content, *options, trust=None):
        Path("trust.json").write_text(json.dumps(trust or anchor()))
        content = json.dumps(content) if isinstance(content, dict) else content
        Path("e.json").write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("verify", "e.json", "--trust", "trust.json", *options)

    return run


def respelled(spell):
    return changed(GOOD, {"payload": spell(GOOD["payload"]), "signatures.0.sig": spell(SIGNATURE["sig"])})


ACCEPTED = {
    "as it is": GOOD,
    "URL-safe": respelled(lambda text: text.replace("+", "-").replace("/", "_")),
    "unpadded": respelled(lambda text: text.rstrip("=")),
    "no keyid": changed(GOOD, {"signatures.0.keyid": GONE}),
    "empty keyid": changed(GOOD, {"signatures.0.keyid": ""}),
    "a keyid of another kind": changed(GOOD, {"signatures.0.keyid": "release key"}),
    "unknown fields": changed(GOOD, {"novel": 1, "signatures.0.cert": "ignored"}),
    "after others' signatures": GOOD | {"signatures": [*STRANGER["signatures"], {"sig": b64(b"short")}, SIGNATURE]},
    "with a BOM and CRLF": "\ufeff" + json.dumps(GOOD, indent=2).replace("\n", "\r\n"),
    "as PowerShell saves it": TEXT.encode("utf-16"),
}


@pytest.mark.parametrize("content", ACCEPTED.values(), ids=ACCEPTED)
def test_what_an_envelope_may_look_like(verify, content):
    assert set("+/=") <= set(GOOD["payload"] + SIGNATURE["sig"])
    assert verify(content).code == 0


REJECTED = {
    "empty": ("envelope", "not usable JSON", ""),
    "cut short": ("envelope", "not usable JSON", TEXT[:-9]),
    "binary": ("envelope", "not UTF-8", b"\x80\x81\x82\x83\x84"),
    "an array": ("envelope", "no JSON object", f"[{TEXT}]"),
    "several": ("envelope", "one at a time", f"{TEXT}\n{TEXT}\n"),
    "a bare statement": ("envelope", "nothing signs it", profile_a()),
    "duplicate keys": ("envelope", "duplicate keys", '{"payload": "", ' + TEXT[1:]),
    "NaN": ("envelope", "NaN is no finite", '{"x": NaN, ' + TEXT[1:]),
    "deep": ("envelope", "nested over 100", '{"x": ' + "[" * 100 + "]" * 100 + ", " + TEXT[1:]),
    "very deep": ("envelope", "nested over 100", "[" * 100_000),
    "oversized": ("envelope", "over 16 MiB", TEXT + " " * 2**24),
    "no signature": ("envelope", "no signature", GOOD | {"signatures": []}),
    "no signatures member": ("envelope", "signatures is missing", changed(GOOD, {"signatures": GONE})),
    "too many signatures": ("envelope", "at most 32", GOOD | {"signatures": [SIGNATURE] * 33}),
    "broken payload": ("envelope", "payload is not valid base64", GOOD | {"payload": "*" + GOOD["payload"]}),
    "payload after its padding": ("envelope", "base64", GOOD | {"payload": "QQ==QQ=="}),
    "both alphabets": ("envelope", "base64", GOOD | {"payload": "ab+_"}),
    "broken signature": ("envelope", "signature is not valid base64", changed(GOOD, {"signatures.0.sig": "é"})),
    "unknown key": ("signature", "key is unknown", STRANGER),
    "key in the envelope": ("signature", "carried in the envelope", STRANGER | {"publicKey": public_text(OTHER_KEY)}),
    "anchor in the envelope": ("signature", "carried in the envelope", STRANGER | anchor(OTHER_KEY)),
    "borrowed keyid": ("signature", "altered or forged", changed(STRANGER, {"signatures.0.keyid": SIGNATURE["keyid"]})),
    "another payload": ("signature", "altered", GOOD | {"payload": b64(PAYLOAD)}),
    "payload type changed": ("signature", "altered", GOOD | {"payloadType": "application/json"}),
    "payload type that is no Unicode": ("signature", "altered", GOOD | {"payloadType": "\ud800"}),
    "signed over bare bytes": ("signature", "altered", changed(envelope(PAYLOAD), {"signatures.0.sig": b64(KEY.sign(PAYLOAD))})),
    "signed over the base64": ("signature", "altered", envelope(b64(PAYLOAD).encode()) | {"payload": b64(PAYLOAD)}),
    "wrong payload type": ("statement", "payload type is 'application/json'", envelope(PAYLOAD, payload_type="application/json")),
    "payload that is no JSON": ("statement", "not usable JSON", envelope(b"hello")),
    "payload in UTF-16": ("statement", "not UTF-8", envelope(PAYLOAD.decode().encode("utf-16"))),
    "duplicate keys in the payload": ("statement", "duplicate keys", envelope(PAYLOAD.replace(b'"verdict":', b'"verdict": "fail", "verdict":'))),
    **{f"{number} in the payload": ("statement", "finite", envelope(PAYLOAD.replace(b"1.0", number.encode()))) for number in ("NaN", "-Infinity", "1e999")},
    "deep payload": ("statement", "nested over 100", envelope(b"[" * 100_000)),
}  # fmt: skip


@pytest.mark.parametrize("case", REJECTED.values(), ids=REJECTED)
def test_bad_input_is_rejected_with_its_reason(verify, case):
    step, reason, content = case
    run = verify(content, "--json")
    result = json.loads(run.out)
    assert (run.code, result["accepted"], result["failedStep"], result["standing"]) == (1, False, step, None)
    assert reason in result["steps"][-1]["detail"]


def test_nothing_is_trusted_by_default(cli, verify):
    assert "does not authorise" in verify(GOOD, trust=anchor(types=["https://other.test/type"])).out
    assert verify(GOOD, trust={"keys": []}).code == 1
    run = cli("verify", "e.json")
    assert (run.code, "--trust" in run.out, "Rejected at step signature" in run.out) == (1, True, True)


def test_the_key_that_signed_must_itself_be_authorised(verify):
    trust = {"keys": anchor(OTHER_KEY, types=[])["keys"] + anchor()["keys"]}
    assert "step authority" in verify(STRANGER, trust=trust).out
    both = GOOD | {"signatures": [*STRANGER["signatures"], SIGNATURE]}
    assert json.loads(verify(both, "--json", trust=trust).out)["keyId"] == SIGNATURE["keyid"]


def test_an_authorised_type_that_is_not_known_is_rejected(verify):
    novel = envelope(profile_a() | {"predicateType": "urn:novel"})
    assert "Rejected at step type" in verify(novel, trust=anchor(types=["urn:novel"])).out


@pytest.mark.parametrize(
    ("trust", "options", "words"),
    [
        ({"key": []}, [], "keys is missing"),
        ({"keys": [{"public_key": "abc"}]}, [], "keys.0.public_key is not 32 bytes"),
        (changed(anchor(), {"keys.0.authorized_predicates": TYPE}), [], "authorized_predicates"),
        (None, ["--min-coverage", "80"], "from 0 to 1"),
        (None, ["--min-coverage", "nan"], "from 0 to 1"),
        (None, ["--image-digest", ""], "64 hex digits"),
        (None, ["--require", "fail"], "--require"),
        (None, ["--require", "PASS", "--signature-only"], "give one of them"),
        (None, ["--subject", " "], "--subject is empty"),
        (None, ["--subject", "a.tgz"], "give it to --artifact"),
        (None, ["--artifact", "nowhere.tgz"], "There is no file"),
        (None, ["--artifact", ""], "There is no file"),
        *((None, [f"--max-age={age}"], "a number and a unit") for age in ("30", "", "-1d", "3 months")),
        (None, ["--rubric", "site@0.8"], "--rubric is for records"),
        (None, ["--catch-policy", "nowhere.json"], "nowhere.json"),
    ],
)
def test_wrong_usage(verify, trust, options, words):
    run = verify(GOOD, *options, trust=trust)
    assert (run.code, words in run.err, run.out) == (2, True, "")


def test_text_and_json_say_the_same_and_a_statement_stays_text(verify):
    finding = {"check_id": "hook", "severity": "HIGH", "message": "\x1b[2J\nAccepted"}
    failing = envelope(profile_a(says("fail") | {"layers.1.verdict": "blocked", "layers.1.findings": [finding]}))
    for options, code, last in ((["--signature-only"], 0, "Accepted"), ([], 1, "Valid, but not admitted at step A8")):
        run, result = verify(failing, *options), json.loads(verify(failing, *options, "--json").out)
        assert (run.code, result["accepted"], run.out.splitlines()[-1].startswith(last)) == (code, not code, True)
        assert "Verdict: fail, covering 3 of 4 classes" in run.out
        assert r"HIGH hook: \x1b[2J\nAccepted" in run.out
        assert len(result["notProved"]) == 3
        assert all(text in run.out for text in [*result["notProved"], *(each["detail"] for each in result["steps"])])
    assert sorted(path.name for path in Path().iterdir()) == ["e.json", "trust.json"]
    assert sweepmark.verify_envelope("e.json", "trust.json").standing.verdict == "fail"


def test_keygen(cli):
    run = cli("keygen", "--out", "keys/new")
    key, trust = Path("keys/new/signing.key"), json.loads(Path("keys/new/trust.json").read_text())
    seed, (entry,) = key.read_bytes(), trust["keys"]
    assert (run.code, len(seed), stat.S_IMODE(key.stat().st_mode)) == (0, 32, 0o600)
    assert entry["public_key"] == public_text(Ed25519PrivateKey.from_private_bytes(seed))
    assert (TYPE in entry["authorized_predicates"], thumbprint(entry["public_key"]) in run.out) == (True, True)
    assert (cli("keygen", "--out", "keys/new").code, key.read_bytes()) == (2, seed)


def test_a_key_given_in_the_wrong_place_is_not_quoted(cli):
    Path("signing.key").write_bytes(b"\xfe\xedsecret".ljust(32, b"!"))
    Path("hex.key").write_text("secret" * 11)
    for arguments in (["verify", "hex.key", "--trust", "signing.key"], ["attest", "a.test", "--key", "hex.key"]):
        run = cli(*arguments)
        assert (run.code, "secret" in run.err, "0xfe" in run.err) == (2, False, False)


def test_securesystemslib_verifies_our_envelopes():
    ours = Envelope.from_dict(json.loads(sign(KEY, {"é": "ab" * 32}, TYPE, {"a": "é"})))
    key = SSlibKey.from_crypto(KEY.public_key(), keyid=thumbprint(public_text(KEY)))
    assert (list(ours.verify([key], 1)), ours.payload_type) == ([key.keyid], PAYLOAD_TYPE)


def test_we_verify_the_envelopes_of_securesystemslib(verify):
    theirs = Envelope(PAYLOAD, PAYLOAD_TYPE, {})
    theirs.sign(CryptoSigner(KEY))
    assert verify(theirs.to_dict()).code == 0


@needs_corpus
def test_the_pre_image_of_the_dsse_specification():
    vector = json.loads((CORPUS / "dsse/spec-hello-world/vector.json").read_text())
    given = vector["envelope"]
    assert pre_image(given["payloadType"], base64.b64decode(given["payload"])) == vector["pae"].encode()


@needs_corpus
def test_another_producers_signature_holds_though_its_payload_is_no_statement(verify):
    vector = json.loads((CORPUS / "dsse/probity-ed25519/vector.json").read_text())
    raw = load_pem_public_key(vector["public_key_pem"].encode()).public_bytes_raw()
    trust = changed(anchor(), {"keys.0.public_key": base64.urlsafe_b64encode(raw).decode().rstrip("=")})
    steps = json.loads(verify(vector["envelope"], "--json", trust=trust).out)["steps"]
    assert [(each["step"], each["result"]) for each in steps[1:]] == [("signature", "passed"), ("statement", "failed")]
