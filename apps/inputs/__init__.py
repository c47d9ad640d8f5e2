"""Errors, warnings and validation that every way in shares. No Django.

Code that reads a user's input raises `InputError` with the place and the remedy, or returns a `Notice`
where the input can be used but deserves a warning:

    with located("line 14"):
        raise InputError(f"{quote(cell)} in column qps is not a number")

The API and the pages turn the error into a 400 and show the notices beside the result.
"""
