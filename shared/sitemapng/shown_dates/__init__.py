"""The dates that pages show, with the names and the markup of git-revision-date-localized."""
