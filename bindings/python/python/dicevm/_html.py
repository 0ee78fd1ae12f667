"""A report for a notebook."""

from base64 import b64encode
from html import escape
from typing import Any


def page(blocks: list[dict[str, Any]], svg: str | None) -> str:
    """Each block is a table, a paragraph or a line."""
    parts = [_table(it["table"]) if "table" in it else f"<p>{escape(*it.values())}</p>" for it in blocks]
    if svg:
        # A notebook may strip an inline SVG, but it keeps an image.
        parts.append(f'<img alt="The chart" src="data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}">')
    return "<div>" + "\n".join(parts) + "</div>"


def _table(table: dict[str, Any]) -> str:
    def cells(column: dict[str, Any]) -> list[str]:
        style = f'style="text-align: {"left" if column["has_words"] else "right"}"'
        body = [f"<td {style}>{escape(cell['text'])}</td>" for cell in column["cells"]]
        return [f"<th {style}>{escape(column['heading'])}</th>", *body]

    head, *body = [f"<tr>{''.join(row)}</tr>" for row in zip(*map(cells, table["columns"]), strict=True)]
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"
