"""What `detect` and `mixedad` share: both judge a node against a community."""
