"""The page frame that reports and the web service share."""

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from warehouse.reasons import explain
from warehouse.records.text import score_range


def page_environment(*loaders: BaseLoader) -> Environment:
    """Escapes every value. Templates of the given loaders can extend base.html."""
    environment = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("warehouse.analysis.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"explain": explain, "score_range": score_range}
    return environment
