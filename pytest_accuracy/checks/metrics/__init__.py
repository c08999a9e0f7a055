"""`accuracy.metric` and `accuracy.evaluate`: scores, and the rule that gates on them."""
