"""The page frame that reports and the web service share."""

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined


def page_environment(*loaders: BaseLoader) -> Environment:
    """Escapes every value. Templates of the given loaders can extend base.html."""
    return Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("warehouse.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
