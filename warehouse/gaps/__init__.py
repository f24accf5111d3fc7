"""The closed list of reasons why something could not be read."""

from warehouse.gaps.endpoints import ENDPOINT_GAPS
from warehouse.gaps.packages import PACKAGE_GAPS, SETUP_GAPS, package_gap_owner
from warehouse.gaps.web import WEB_GAPS

__all__ = ["GAPS", "GAP_NAMES", "OWNERS", "READ", "SETUP_GAPS", "TEMPORARY_GAPS", "package_gap_owner"]

READ = "read"
OWNERS = ("publisher", "scanner", "ecosystem", "history")
GAPS = WEB_GAPS | PACKAGE_GAPS | ENDPOINT_GAPS
GAP_NAMES = {gap.number: name for name, gap in GAPS.items()}
TEMPORARY_GAPS = tuple(name for name, gap in GAPS.items() if gap.is_temporary)
