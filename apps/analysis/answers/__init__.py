"""What the analysis answers with. The API writes these dataclasses as JSON, and the pages draw them."""
