"""What the charts show. All their numbers and words are made here; frontend/src/charts only draws them."""
