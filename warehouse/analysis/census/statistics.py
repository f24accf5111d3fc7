"""SQL for rates, their intervals, and the agreement of two sweeps."""

from warehouse.rubric.compiler import select_through

_Z = 1.959964
# Enough for one site in a million, and for a report to round a figure again without moving its last digit.
DECIMALS = 6


def _wilson_end(hits: str, total: str, sign: str) -> str:
    reach = f"{_Z} * sqrt({hits} * (1 - {hits} / nullif({total}, 0)) + {_Z**2 / 4:.8f})"
    return f"(({hits} + {_Z**2 / 2:.8f} {sign} {reach}) / ({total} + {_Z**2:.8f}))"


WILSON_MACROS = {
    f"wilson_{end}(hits, total)": f"abs(round({_wilson_end('hits', 'total', sign)}, {DECIMALS}))"
    for end, sign in (("low", "-"), ("high", "+"))
}


def rate_columns(hits: str, total: str, prefix: str = "") -> str:
    """A rate, and the ends of its 95% Wilson interval."""
    return (
        f"round({hits} / nullif({total}, 0), {DECIMALS}) AS {prefix}rate,\n"
        f"  wilson_low({hits}, {total}) AS {prefix}low, wilson_high({hits}, {total}) AS {prefix}high"
    )


def with_paired_figures(source: str, prefix: str = "") -> str:
    """Adds change, low, high and kappa to rows that have `panel`, and the prefixed counts kept, gained and lost.

    The interval is method 10 of Newcombe, Statistics in Medicine 17 (1998), 2635-2650. It joins the Wilson intervals
    of the two rates, so it keeps a width where no site changed.
    """
    kept, gained, lost = (f"{prefix}{name}::DOUBLE" for name in ("kept", "gained", "lost"))
    steps = [
        ["nullif(panel, 0)::DOUBLE AS _n", f"{kept} + {lost} AS _before", f"{kept} + {gained} AS _after"],
        [
            f"{kept} * (_n - _before - {gained}) - {gained} * {lost} AS _excess",
            "sqrt(_before * (_n - _before) * _after * (_n - _after)) AS _spread",
            *(f"_{side} / _n - {_wilson_end(f'_{side}', '_n', '-')} AS _{side}_down" for side in ("before", "after")),
            *(f"{_wilson_end(f'_{side}', '_n', '+')} - _{side} / _n AS _{side}_up" for side in ("before", "after")),
        ],
        ["coalesce(if(_excess > 0, greatest(_excess - _n / 2, 0), _excess) / nullif(_spread, 0), 0) AS _phi"],
    ]

    by_chance = "_before * (_n - _after) + _after * (_n - _before)"

    def end(sign: str, one: str, other: str) -> str:
        reach = f"sqrt(greatest({one} ** 2 - 2 * _phi * {one} * {other} + {other} ** 2, 0))"
        return f"round((_after - _before) / _n {sign} {reach}, {DECIMALS}) + 0"

    return select_through(
        f"({source})",
        steps,
        [
            "COLUMNS('^[^_]')",
            f"round(_before / _n, {DECIMALS}) AS {prefix}rate_before",
            f"round(_after / _n, {DECIMALS}) AS {prefix}rate_after",
            f"round((_after - _before) / _n, {DECIMALS}) + 0 AS {prefix}change",
            f"{end('-', '_after_down', '_before_up')} AS {prefix}low",
            f"{end('+', '_after_up', '_before_down')} AS {prefix}high",
            f"round(2 * _excess / nullif({by_chance}, 0), {DECIMALS}) AS {prefix}kappa",
        ],
    )
