"""Lists and unpacks archives that are made to mislead."""

import gzip
import io
import random
import stat
import struct
import tarfile
import zipfile

import pytest

from crawler.package.archives.contents import observe_archive
from crawler.package.archives.unpack import unpack, unpack_layers
from crawler.package.archives.walk import ArchiveBudget, zstd
from pipelines.observations import GapError
from pipelines.package.manifests import manifest_text
from tests.support.package_builders import mcpb_bundle, npm_tarball, sdist, tar_of, wheel, zip_of
from warehouse.gaps import GAPS

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")
SYMLINK, HARDLINK, FOLDER = tarfile.SYMTYPE, tarfile.LNKTYPE, (tarfile.DIRTYPE, "")


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (file := tmp_path / f"file-{len(list(tmp_path.iterdir()))}").write_bytes(content)
        return file

    return save


def zip_entry(name, **attributes):
    info = zipfile.ZipInfo(name)
    for attribute, value in attributes.items():
        setattr(info, attribute, value)
    return zip_of([(info, "x")])


def tar_header(name, size=0, **pax):
    info = tarfile.TarInfo(name)
    info.size, info.pax_headers = size, {key.removesuffix("_"): value for key, value in pax.items()}
    return info.tobuf()


def zip_with_an_unlisted_entry():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.py", "")
        archive.writestr("hidden.pth", "import os")
        archive.filelist.pop()
    return buffer.getvalue()


ONE_FILE = tar_header("p/a")
CASES = {
    "tar with ..": ("npm", tar_of({"package/../../x": ""}), "archive_unsafe_path"),
    "tar from the root": ("sdist", tar_of({"/etc/x": ""}), "archive_unsafe_path"),
    "zip with ..": ("wheel", zip_of({"a/../../x": ""}), "archive_unsafe_path"),
    "zip with ..\\": ("mcpb", zip_of({"..\\x": ""}), "archive_unsafe_path"),
    "zip with a drive": ("mcpb", zip_of({"C:/x": ""}), "archive_unsafe_path"),
    "nupkg with an encoded ..": ("nupkg", zip_of({"%2e%2e%2fx": ""}), "archive_unsafe_path"),
    "deep path": ("mcpb", zip_of({"a/" * 200 + "x": ""}), "archive_unsafe_path"),
    "symlink": ("npm", tar_of({"package/x": (SYMLINK, "/etc")}), "archive_link"),
    "hard link": ("sdist", tar_of({"p/x": (HARDLINK, "/etc/passwd")}), "archive_link"),
    "device": ("sdist", tar_of({"p/x": (tarfile.CHRTYPE, "")}), "archive_link"),
    "zip symlink": ("mcpb", zip_entry("x", external_attr=stat.S_IFLNK << 16), "archive_link"),
    "huge file": ("npm", gzip.compress(tar_header("p/a", 2**32)), "archive_bomb"),
    "huge header": ("npm", gzip.compress(tar_header("p/a", comment="x" * 2**20)), "archive_bomb"),
    "slow header": ("npm", gzip.compress(tar_header("p/a", comment="1" * 50_000)), "archive_bomb"),
    "huge manifest": ("mcpb", zip_of({"manifest.json": bytes(2**24)}), "archive_bomb"),
    "endless padding": ("npm", gzip.compress(ONE_FILE + bytes(2**25), 1), "archive_bomb"),
    "not an archive": ("npm", b"<html>", "archive_unreadable"),
    "empty file": ("wheel", b"", "archive_unreadable"),
    "cut tar": ("npm", npm_tarball()[:200], "archive_unreadable"),
    "cut zip": ("wheel", wheel()[:-30], "archive_unreadable"),
    "name twice in a zip": ("wheel", zip_of([("a.py", ""), ("./a.py", "")]), "archive_ambiguous"),
    "name twice in a tar": ("sdist", tar_of([("p/a", ""), ("p/a", "")]), "archive_ambiguous"),
    "manifest in two folders": ("npm", tar_of({"a/package.json": "{}", "b/package.json": "{}"}), "archive_ambiguous"),
    "build file in two cases": ("sdist", tar_of({"p/pyproject.toml": "", "p/PyProject.toml": ""}), "archive_ambiguous"),
    "two top folders": ("sdist", tar_of({"p/a": "", "q/setup.py": ""}), "archive_ambiguous"),
    "backslash in a wheel": ("wheel", zip_of({"a\\b.pth": ""}), "archive_ambiguous"),
    "tar that is a zip": ("sdist", sdist() + zip_of({"p/setup.py": ""}), "archive_ambiguous"),
    "entry after the end": ("npm", gzip.compress(ONE_FILE + bytes(1024) + tar_header("p/b")), "archive_ambiguous"),
    "entry after a bad header": ("npm", gzip.compress(ONE_FILE + b"x" * 512 + tar_header("p/b")), "archive_ambiguous"),
    "two sizes": (
        "sdist",
        gzip.compress(tar_header("p/a", size_="512") + tar_header("p/setup.py") + bytes(1024)),
        "archive_ambiguous",
    ),
    "zip after a zip": ("wheel", zip_of({"a.pth": "import os"}) + wheel(), "archive_ambiguous"),
    "unlisted entry": ("wheel", zip_with_an_unlisted_entry(), "archive_ambiguous"),
    "two names": ("wheel", zip_of({"a.txt": ""}).replace(b"a.txt", b"a.pth", 1), "archive_ambiguous"),
    "unicode name": (
        "wheel",
        zip_entry("a.txt", extra=struct.pack("<HHBI", 0x7075, 10, 1, 0) + b"a.pth"),
        "archive_ambiguous",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_bad_archive_is_a_named_finding(saved, case):
    kind, content, code = CASES[case]
    assert observe_archive(saved(content), kind)["problem"]["code"] == code
    assert code in GAPS


@pytest.mark.parametrize(("kind", "pack"), [("sdist", tar_of), ("wheel", zip_of)])
def test_the_caps_hold_and_what_came_before_is_kept(saved, kind, pack):
    file = saved(pack({f"p/{number}": bytes(10_000) for number in range(5)}))
    many, large = (
        observe_archive(file, kind, ArchiveBudget(entries=3)),
        observe_archive(file, kind, ArchiveBudget(size=25_000)),
    )
    assert (many["problem"]["code"], len(many["entries"])) == ("archive_too_many_entries", 3)
    assert (large["problem"]["code"], len(large["entries"])) == ("archive_bomb", 2)


def streamed_zip():
    class Pipe(io.BytesIO):
        def seek(self, *where):
            raise OSError

    with zipfile.ZipFile(pipe := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", "{}")
        with archive.open("größe", "w", force_zip64=True) as file:
            file.write(b"x")
    return pipe.getvalue()


@pytest.mark.parametrize(
    ("kind", "content", "entries"),
    [
        (
            "npm",
            tar_of({"./other/package.json": "\ufeff{}", "other/lib": FOLDER, "other/" + "é" * 200: ""}),
            ["package.json", "é" * 200],
        ),
        ("sdist", zip_of({"p-1/": "", "p-1/PKG-INFO": "{}"}), ["PKG-INFO"]),
        (
            "mcpb",
            zip_of({"manifest.json": "{}", "server\\a.js": ""}) + b"MCPB_SIG_V1...MCPB_SIG_END",
            ["manifest.json", "server/a.js"],
        ),
        ("mcpb", streamed_zip(), ["manifest.json", "größe"]),
        ("nupkg", zip_of({"A.NUSPEC": "{}", "lib/a%2Bb.dll": ""}), ["A.NUSPEC", "lib/a+b.dll"]),
    ],
    ids=range(5),
)
def test_archives_as_real_tools_write_them_are_read(saved, kind, content, entries):
    archive = observe_archive(saved(content), kind)
    assert (archive["problem"], archive["entries"], manifest_text(archive)) == (None, entries, "{}")


@pytest.mark.parametrize("kind", ["npm", "sdist", "wheel", "mcpb"])
def test_damage_anywhere_gives_a_listing_or_a_finding(tmp_path, kind):
    chance, codes = random.Random(5), set()
    is_tar = kind in ("npm", "sdist")
    content = {"npm": npm_tarball, "sdist": sdist, "wheel": wheel, "mcpb": mcpb_bundle}[kind]()
    for _ in range(300):
        damaged = bytearray(gzip.decompress(content) if is_tar else content)
        for _ in range(chance.randint(1, 6)):
            damaged[chance.randrange(len(damaged))] = chance.choice([0, 255, chance.randrange(256)])
        (tmp_path / "file").write_bytes(gzip.compress(damaged, 1) if is_tar else damaged)
        codes.add((observe_archive(tmp_path / "file", kind)["problem"] or {}).get("code"))
    assert {None, "archive_ambiguous"} <= codes <= {None, *GAPS}


def test_a_file_in_the_way_of_a_folder_is_a_finding(saved, tmp_path):
    with pytest.raises(GapError, match="archive_unreadable"):
        unpack(saved(zip_of({"a": "", "a/b": ""})), "mcpb", tmp_path / "out")


def files_in(root):
    return {
        str(path.relative_to(root)): path.read_text()
        for path in root.rglob("*")
        if path.is_file() and not path.is_symlink()
    }


def test_layers_replace_and_hide_what_is_below(saved, tmp_path):
    lower = {
        "a/old": "1",
        "a/sub/old": "1",
        "b/old": "1",
        "kept": "1",
        "changed": "1",
        "was-file": "1",
        "was-folder/x": "1",
        "usr/lib": FOLDER,
        "lib": (SYMLINK, "/usr/lib"),
    }
    upper = {
        "a/sub/new": "2",
        "a/.wh..wh..opq": "",
        ".wh.b": "",
        "/changed": "2",
        ".wh.changed": "",
        "was-file": FOLDER,
        "was-folder": "2",
        "lib/x": "2",
        "same": (HARDLINK, "kept"),
        "null": (tarfile.CHRTYPE, ""),
    }
    layers = [tar_of(lower), zstd.compress(tar_of(upper, compress=False)), tar_of({}, compress=False)]
    unpack_layers(list(map(saved, layers)), tmp_path / "root", 2**20, 600)
    assert files_in(tmp_path / "root") == {
        "a/sub/new": "2",
        "kept": "1",
        "changed": "2",
        "was-folder": "2",
        "usr/lib/x": "2",
        "same": "1",
    }


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ([("link", (SYMLINK, "OUTSIDE")), ("link/secret", "changed")], None),
        ([("link", (SYMLINK, "../outside")), ("link/secret", "changed")], None),
        ([("link", (SYMLINK, "OUTSIDE/secret")), ("link", "changed")], None),
        ([("link", (SYMLINK, "OUTSIDE")), ("link/.wh.secret", ""), ("link/.wh..wh..opq", "")], None),
        ([("link", (SYMLINK, "OUTSIDE/secret")), ("copy", (HARDLINK, "link"))], None),
        ([("link", (SYMLINK, "OUTSIDE")), ("copy", (HARDLINK, "link/secret"))], "archive_unreadable"),
        ([("copy", (HARDLINK, "../outside/secret"))], "archive_unsafe_path"),
        ([(".wh...", "")], "archive_unsafe_path"),
        ([("../outside/secret", "changed")], "archive_unsafe_path"),
        ([("a", (SYMLINK, "b")), ("b", (SYMLINK, "a")), ("a/x", "")], "archive_link"),
        ([("large", "x" * 2**21)], "archive_bomb"),
    ],
    ids=range(11),
)
def test_a_layer_cannot_touch_what_is_outside_its_root(saved, tmp_path, entries, code):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret").write_text("secret")
    layer = [
        (name, (each[0], each[1].replace("OUTSIDE", str(outside))) if isinstance(each, tuple) else each)
        for name, each in entries
    ]
    try:
        found = unpack_layers([saved(tar_of(layer))], tmp_path / "root", 2**20, 600)
    except GapError as problem:
        found = problem.code
    assert found == code
    assert files_in(outside) == {"secret": "secret"}
    assert "secret" not in files_in(tmp_path / "root").values()
