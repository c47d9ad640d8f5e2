"""A study's write-up, on its page and as a report.

    text ─▶ exhibits ─▶ writeup ─▶ the page, with live charts
    split   look up                reports ─▶ one HTML file, or Markdown with `pictures`

`text` splits Markdown at the lines that hold a chart's address. `exhibits` turns each address into charts
or a matrix. `writeup` adds the configurations and the `method`, and the page and the reports read it.
"""
