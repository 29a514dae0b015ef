"""The sitemaps of the branch that mike deploys versions to."""
