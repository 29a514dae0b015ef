"""Evidence for dates: git history and the ledger."""
