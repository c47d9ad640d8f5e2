"""Tells secrets from the text around them.

    masked("mysql -uroot -phunter2")            # "mysql -uroot -p***"
    masked("BenchmarkAuth/apikey=valid/size=4")  # as it is

`words` judges a name and its value, and `finding` finds them, and other kinds of secret, in a text.
"""

from apps.inputs.secrets.finding import MASK, find_secrets, masked, without
from apps.inputs.secrets.words import Kind, Shape, kind_of, shape_of

__all__ = ["MASK", "Kind", "Shape", "find_secrets", "kind_of", "masked", "shape_of", "without"]
