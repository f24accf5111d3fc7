"""The figures that only a report on endpoints has."""

from warehouse.analysis.census.statistics import rate_columns
from warehouse.analysis.report.wording import percent
from warehouse.kind import Row
from warehouse.rubric.model import Rubric
from warehouse.sql import literal

# Each measure has two SQL conditions: the endpoints that it counts, and those that they are counted among.
_MEASURES = {
    "answer": ("connection_state = 'read'", "true"),
    "ask for a login": ("access_asks_login", "access_state = 'read'"),
    "publish valid OAuth metadata": (
        "resource_defects = [] AND issuer_defects = []",
        "access_asks_login AND resource_state = 'read' AND issuer_state = 'read'",
    ),
    "list writing tools to anyone": ("access_writing_tools <> []", "NOT access_asks_login"),
}


def server_queries(sweep: str, rubric: Rubric) -> dict[str, str]:
    endpoints = f"""WITH endpoints AS (
  FROM census JOIN endpoint_facts USING (sweep, scan_id, extractor_version)
  WHERE sweep = {literal(sweep)} AND rubric = {literal(rubric.id)} AND standing IN ('scored', 'not_measured')
), counts AS ("""
    measures = "\n  UNION ALL ".join(
        f"SELECT {n} AS position, '{name}' AS measure, count(*) FILTER ({hit}) AS targets, count(*) AS out_of\n"
        f"    FROM endpoints WHERE {among}"
        for n, (name, (hit, among)) in enumerate(_MEASURES.items(), 1)
    )

    def shares(key: str, name: str, further: str = "") -> str:
        return f"""{endpoints}
  SELECT {key} AS {name}, count(*) AS targets{further} FROM endpoints WHERE {key} IS NOT NULL GROUP BY ALL
)
SELECT *, sum(targets) OVER () AS out_of, {rate_columns("targets", "out_of")}
FROM counts ORDER BY targets DESC, {name}"""

    transport = "transport_name || if(transport_has_sessions, ', with sessions', ', without sessions')"
    of_hosts = """,
    count(*) FILTER (connection_state = 'read') AS answer, count(*) FILTER (access_asks_login) AS ask_login"""
    return {
        "answers": f"""{endpoints}
  {measures}
)
SELECT *, {rate_columns("targets", "out_of")}
FROM counts ORDER BY position""",
        "transports": shares(transport, "transport"),
        "revisions": shares("capture_revision", "revision"),
        "hosts": shares("host", "host", of_hosts),
        "servers": _both_ways(sweep),
    }


def _both_ways(sweep: str) -> str:
    """Returns SQL that pairs each package of a server with each of its endpoints. Tools are compared by the digests of
    their members.
    """

    def side(kind: str) -> str:
        return f"""{kind}s AS (
  SELECT labels['server'] AS server, target_id AS {kind}, surface_state = 'read' AS is_read,
    [part FOR part IN surface_parts IF starts_with(part.place, 'tool ')] AS parts
  FROM scans JOIN {kind}_facts USING (sweep, scan_id) WHERE sweep = {literal(sweep)} AND server IS NOT NULL
  QUALIFY extractor_version = max(extractor_version) OVER (PARTITION BY scan_id)
)"""

    return f"""WITH {side("package")}, {side("endpoint")}, pairs AS (
  SELECT server, package, endpoint, a.is_read AND b.is_read AS compared,
    list_distinct([part.place[6:] FOR part IN a.parts]) AS in_package,
    list_distinct([part.place[6:] FOR part IN b.parts]) AS in_endpoint,
    [part FOR part IN a.parts || b.parts IF NOT (part IN a.parts AND part IN b.parts)] AS unshared
  FROM packages AS a JOIN endpoints AS b USING (server)
), differences AS (
  SELECT server, package, endpoint, compared,
    if(compared, list_sort([tool FOR tool IN in_package IF tool NOT IN in_endpoint]), NULL) AS only_in_package,
    if(compared, list_sort([tool FOR tool IN in_endpoint IF tool NOT IN in_package]), NULL) AS only_in_endpoint,
    if(compared, list_sort(list_distinct([part.place[6:] || ' (' || part.member || ')' FOR part IN unshared
      IF part.place[6:] IN in_package AND part.place[6:] IN in_endpoint])), NULL) AS changed
  FROM pairs
)
SELECT *, len(only_in_package || only_in_endpoint || changed) > 0 AS differ
FROM differences ORDER BY differ DESC NULLS LAST, server, package, endpoint"""


def server_finding(answers: list[Row]) -> tuple[str, str] | None:
    answer, login, oauth, _ = answers
    if not answer["out_of"]:
        return None
    share = percent(answer["targets"] / answer["out_of"])
    headline = f"{answer['targets']:,} of {answer['out_of']:,} endpoints ({share}) answer."
    if not login["out_of"]:
        return headline, ""
    detail = "Where it could be read, {targets:,} of {out_of:,} ask for a login".format(**login)
    if oauth["out_of"]:
        detail += ", and {targets:,} of {out_of:,} such servers publish valid OAuth metadata".format(**oauth)
    return headline, f"{detail}."
