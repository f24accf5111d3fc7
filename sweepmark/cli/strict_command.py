"""Refuses options that the parser would drop or misread in silence."""

import re
from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

from warehouse.errors import UsageError

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


class StrictCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(each for each in given if isinstance(each, TyperOption)).items():
            if times > 1 and not (option.multiple or option.is_flag):
                raise UsageError(f"{option.opts[0]} takes one value, and is given {times} times; give it once.")
            if option.metavar in ("DIR", "FILE", "PATH") and _URL.match(values[str(option.name)]):
                raise UsageError(f"{option.opts[0]} takes a path on this machine, not a URL; give it one.")
        return super().parse_args(ctx, args)
