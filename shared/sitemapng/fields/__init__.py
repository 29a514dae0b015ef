"""The fields of an entry: how a row names them, how they are cleaned, and their XML."""
