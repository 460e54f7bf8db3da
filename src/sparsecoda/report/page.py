"""The report as one HTML page."""

from html import escape

from sparsecoda.records.analysis import Analysis


def render_summary(analysis: Analysis) -> str:
    return "".join(f"<p>{escape(sentence)}</p>" for sentence in analysis.findings())


def render_page(analysis: Analysis) -> str:
    return f"<!doctype html><meta charset=utf-8><title>sparsecoda</title>{render_summary(analysis)}"
