"""Target lists and exclusion files, as they are downloaded, saved and typed."""

import gzip
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.lists.exclusions import read_exclusions
from pipelines.lists.target_lists import read_target_list, select_targets
from pipelines.site.targets import parse_site
from warehouse.errors import UsageError
from warehouse.kind import InvalidTargetError

OWN = 'domain,ecosystem,owner\na.com,shops,Café\nb.org,news,"Smith, Jones"\n'
MAJESTIC = "GlobalRank,TldRank,Domain,TLD,RefSubNets,RefIPs,IDN_Domain,IDN_TLD,PrevGlobalRank,PrevTldRank,PrevRefSubNets,PrevRefIPs"


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def parquet(**columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="list.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_target_list(str(tmp_path / name))

    return read_content


def columns(listing, *names):
    return [tuple(row[name] for name in names) for row in listing.targets.to_pylist(maps_as_pydicts="strict")]


@pytest.mark.parametrize(
    "content",
    [
        "1,a.com\r\n2,b.org\r\n",
        "1 a.com\n2. b.org",
        gzip.compress(b"1,a.com\n2,b.org\n"),
        zipped(**{"top-1m.csv": "1,a.com\n2,b.org\n", "__MACOSX/._top-1m.csv": "x", "README.txt": "x"}),
        f"{MAJESTIC}\n1,1,a.com,com,9,9,a.com,com,1,1,9,9\n2,1,b.org,org,8,8,b.org,org,2,1,8,8\n",
        "rank,domain,categories\n1,a.com,News;Search\n2,b.org,Video;Music;Games\n",
        "#;Host\n1.0;A.COM\n2,0;b.org.\n",
        '"","Domain.Name","Rank"\n"7","a.com",1\n"8","b.org",2\n',
        "# Saved from a dashboard, by host\n#rank,domain\n1,a.com\n2,b.org\n",
        "rank,domain,url\n1,health,https://a.com\n2,finance,b.org\n",
        "1 a.com # a shop; big, old\n2 b.org\n",
        "1e+00,a.com\n2.00,b.org\n",
        "domain,rank\na.com,#1\nb.org,#2\n",
        "Top sites of March\n\n1,a.com\n2,b.org\n",
        "Platz\tAdresse\n1\ta.com\n2\tb.org\n",
        parquet(Rank=[1.0, 2.0], URL=["https://a.com/x", "b.org"]),
    ],
)
def test_ranked_lists(read, content):
    listing = read(content)
    assert (columns(listing, "host", "rank"), len(listing.rejected)) == ([("a.com", 1), ("b.org", 2)], 0)


@pytest.mark.parametrize(
    "content",
    [
        OWN,
        OWN.encode("utf-8-sig"),
        OWN.encode("utf-16"),
        OWN.encode("cp1252"),
        OWN.replace("\n", "\r"),
        "Sites to sweep (see example.com)\nMarch 2026,,\n\n" + OWN + ",,\n\n",
        "sep=;\n DOMAIN ; Ecosystem ; Owner\na.com ; shops; Café\n;;\nb.org;news;Smith, Jones\n",
        'owner|Domain|ecosystem\nCafé|a.com|shops\n# a comment\n"Smith, Jones"|"b.org"|"news"',
    ],
)
def test_a_users_own_csv_however_it_was_saved(read, content):
    listing = read(content)
    expected = [("a.com", "shops", {"owner": "Café"}), ("b.org", "news", {"owner": "Smith, Jones"})]
    assert (columns(listing, "host", "ecosystem", "labels"), listing.listed) == (expected, 2)


def test_a_quoted_cell_may_span_lines_but_a_stray_quote_swallows_nothing(read):
    listing = read('url,note\na.com,"one\ntwo"\nb.com,"open\nc.com,"shut"\nd.com,5" disk\n')
    assert columns(listing, "host", "line") == [("a.com", 2), ("b.com", 4), ("c.com", 5), ("d.com", 6)]
    assert columns(listing, "labels")[0] == ({"note": "one\ntwo"},)


def test_bad_lines_are_named_and_duplicates_merged(read):
    listing = read(
        "a.com\nbad-.example\nA.COM.\nhttps://a.com/page?x=1,2\nhttp://a.com\n\nbücher.de  # books\nxn--bcher-kva.de\n"
        "me@a.com\nftp://a.com\nmailto:me\n42\na.com:99999\n[::1]:8443\n"
    )
    assert columns(listing, "target_id") == [("a.com",), ("http://a.com",), ("xn--bcher-kva.de",), ("[::1]:8443",)]
    assert listing.rejected["line"].to_pylist() == [2, 9, 10, 11, 12, 13]
    assert (listing.listed, listing.duplicates) == (13, 3)


def test_a_rank_that_is_no_number_loses_no_row(read):
    listing = read('#N/A,a.com\n"1,000",b.com\n1e+05,c.com\n# 4,d.com\n')
    assert columns(listing, "host", "rank") == [("a.com", None), ("b.com", 1000), ("c.com", 100_000)]


def test_top_passes_over_a_missing_rank_and_refuses_one_that_it_cannot_read(read):
    rows = "domain,rank\na.com,n/a\nb.com,#DIV/0!\nc.com,\nd.com,7\n"
    assert columns(select_targets(read(rows), 1, None, None), "host") == [("d.com",)]
    for rank in ("1.5", "about 2", "3rd"):
        with pytest.raises(UsageError, match=f"Line 6 of the list has the rank '{rank}'"):
            select_targets(read(f"{rows}e.com,{rank}"), 1, None, None)


def test_buckets_are_not_ranks(read):
    crux = read("origin,rank\nhttps://a.com,5000\nhttp://b.org:8080,1000\nhttps://c.net,1000\nTotal,7000\n")
    assert columns(crux, "target_id", "rank", "rank_bucket")[:2] == [
        ("a.com", None, 5000),
        ("http://b.org:8080", None, 1000),
    ]
    assert columns(select_targets(crux, 1000, None, None), "host") == [("b.org",), ("c.net",)]
    with pytest.raises(UsageError, match="1000, 5000"):
        select_targets(crux, 1, None, None)
    radar = read("domain\na.com\n", "cloudflare-radar_top-200-domains_20261201-20261208.csv")
    assert columns(radar, "rank", "rank_bucket") == [(None, 200)]


def test_top_goes_by_rank_and_a_sample_by_its_seed(read):
    rows = [f"{rank},s{rank}.com" for rank in range(1, 201)]
    forward, backward = read("\n".join(rows)), read("\n".join(reversed(rows)))
    assert columns(select_targets(backward, 2, None, None), "rank") == [(2,), (1,)]
    assert columns(select_targets(read("c.com\nb.com\na.com"), 2, None, None), "host") == [("c.com",), ("b.com",)]

    def drawn(listing, seed):
        return {rank for (rank,) in columns(select_targets(listing, 100, 20, seed), "rank")}

    assert drawn(forward, 1) == drawn(backward, 1) != drawn(forward, 2)
    assert len(drawn(forward, 1)) == 20
    assert 50 < max(drawn(forward, 1)) <= 100


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no valid target"),
        ("domain\n", "no valid target"),
        ("name,city\nAlice,Oslo\n", "no valid target"),
        ("a.com,b.com\nc.com,d.com\n", "More than one column"),
        ("a.com, b.com, c.com\nd.com, e.com\nf.com\n", "More than one column"),
        (gzip.compress(b"a.com\n" * 100)[:-10], "damaged"),
        (b"PAR1 and no more", "damaged"),
        (zipped(one="a.com", two="b.com"), "holds 2 files"),
        (zipped(**{"[Content_Types].xml": ""}), "save it as CSV"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
)
def test_unusable_lists(read, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(content)


@given(st.text(st.sampled_from("ab1.:/@[]-ü %#?") | st.characters(), max_size=30))
def test_a_target_is_refused_or_its_stored_forms_read_back_the_same(text):
    try:
        site = parse_site(text)
    except InvalidTargetError:
        return
    assert parse_site(site.listed).id == parse_site(site.origins[0]).id == site.id


LABELS = st.sampled_from(
    ["a", "com", "COM", "x-y", "-x", "x-", "1", "0x7f", "a_b", "", "a" * 63, "a" * 64, "ü", "xn--tda"]
)


@given(
    st.sampled_from(["", "https://", "http://"]),
    st.lists(LABELS, min_size=1, max_size=6),
    st.sampled_from(["\n", "\r", "\r\n"]),
)
def test_a_listed_name_reads_as_it_does_alone(tmp_path_factory, scheme, labels, line_end):
    text, path = scheme + ".".join([*labels, "org"]), tmp_path_factory.getbasetemp() / "listed.csv"
    path.write_bytes(line_end.join(["rank,domain", "1,first.test", f"2,{text}", ""]).encode())
    listed = read_target_list(str(path)).targets.select(["target", "target_id", "host", "line"]).to_pylist()[1:]
    try:
        site = parse_site(text)
    except InvalidTargetError:
        assert listed == []
    else:
        assert listed == [{"target": text, "target_id": site.id, "host": site.host, "line": 3}]


def test_exclusions(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text(
        "Opt-outs\r\n*.A.com\r\nhttps://b.org/x # asked in May\r\n\r\n192.0.2.7/24\r\n198.51.100.0 - 198.51.100.3\r\n2001:DB8::1\r\n.mil"
    )
    names, networks = read_exclusions(str(path))
    assert names == {"a.com", "b.org", "mil"}
    assert list(map(str, networks)) == ["192.0.2.0/24", "198.51.100.0/30", "2001:db8::1/128"]
    path.write_text("site;asked;by;note\na.com;01.03.2027 10:15;me@b.org;Wrote about c.org. See v1.2\n")
    assert read_exclusions(str(path)) == ({"a.com"}, ())


@pytest.mark.parametrize(
    "content",
    [
        *("a.com\n192.0.2.0/33\n", "a.com\nnot a name\n", "192.0.2.300\na.com", "a.com,x\nb..com,y"),
        *("192.0.2.0/24 office", "192.0.2.0/24#office", "https://a.com/ https://b.com/", "a.com\nb.com/,c.com\nd.com"),
        *("a.com,b..com", "a.com,192.0.2.300", "a.com b.com,c.com"),
    ],
)
def test_an_exclusion_that_cannot_be_read_is_an_error(tmp_path, content):
    (tmp_path / "out.txt").write_text(content)
    with pytest.raises(UsageError, match=r"line [12]"):
        read_exclusions(str(tmp_path / "out.txt"))


@pytest.mark.parametrize("reader", [read_target_list, read_exclusions])
def test_one_stray_byte_does_not_change_the_other_names(tmp_path, reader):
    (tmp_path / "list.txt").write_bytes("a.com\r\ncrêpe.fr\r\n".encode() + "b.com # café\r\n".encode("latin-1"))
    with pytest.raises(UsageError, match=r"line 3: it is not in UTF-8"):
        reader(str(tmp_path / "list.txt"))
