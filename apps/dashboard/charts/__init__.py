"""What the charts show. All their numbers and words are made here; frontend/src/charts only draws them.

An address, such as `history/?workload=reads&from=12&to=40`, is the whole description of a view. It gives a
`Sheet` of `Figure`s (model.py), and each figure gets the address that shows it alone (addresses.py). The
chart, its table, PNG, CSV, Markdown and embed are all made from that figure, so that they cannot disagree.

explorer.py, comparison.py, trend.py, single_run.py and timelines.py each make the sheet of one kind of page.
"""
