"""Where lark keeps the tables of a grammar between runs."""

from platformdirs import user_cache_path


def table_cache(grammar: str) -> str | bool:
    """For lark's `cache` option. The tables are a pickle, so only the user may write there."""
    try:
        return str(user_cache_path("nqc2ta", ensure_exists=True) / f"{grammar}-grammar.pickle")
    except OSError:
        return False
